//! `extension/src/console/types.ts` is generated from the Rust types. `UPDATE_TYPES=1` rewrites it.

use blindfill::api::ConsoleState;
use blindfill::owner::EnrolmentStep;
use blindfill::owner::Proof;
use blindfill::owner::{
    BrowserView, ImportReport, KeyView, LoginPage, Overview, OwnerRequest, PinList, ProofView,
    Wallet,
};
use extension_core::address::Part;
use reference::Declarations;
use store::audit::Numbered;
use vault::gate::SiteRule;

#[test]
fn the_console_types_are_current() {
    let requests = Declarations::default()
        .with::<OwnerRequest>()
        .with::<Part>()
        .with::<Proof>()
        .with::<EnrolmentStep>();
    let replies = requests
        .with::<ConsoleState>()
        .with::<Overview>()
        .with::<LoginPage>()
        .with::<PinList>()
        .with::<Numbered>();
    let all = replies
        .with::<KeyView>()
        .with::<BrowserView>()
        .with::<ProofView>()
        .with::<SiteRule>()
        .with::<ImportReport>()
        .with::<Wallet>();
    all.assert_matches(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../extension/src/console/types.ts"
    ));
}
