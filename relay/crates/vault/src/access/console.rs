//! Where the owner of one workspace finds the console.

use store::Workspace;
use url::Url;

#[derive(Clone)]
pub struct Console(Url);

impl Console {
    pub fn of(workspace: &Workspace, address: &Url) -> Self {
        let mut home = address.clone();
        if workspace.name.is_some() {
            home.query_pairs_mut()
                .append_pair("workspace", &workspace.id);
        }
        Self(home)
    }

    pub fn page(&self, path: &str) -> String {
        let mut page = self.0.clone();
        page.set_path(path);
        page.into()
    }
}
