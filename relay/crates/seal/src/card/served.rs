//! A checkout as the shop's server sent it. A driver can change anything in the page, so only this
//! says what the shop itself would do.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use extension_core::checkout::Processor;
use extension_core::uri::PageUrl;
use serde_json::Value;
use url::{Url, form_urlencoded};

use super::html::{Form, Html};
use super::identity::{Identity, is_id_like};
use super::members::{Member, is_named_like_key, without_other_texts};
use super::names::is_payment_path;
use super::text::{contains_any, has_token, is_listed, with_base64_decoded, words};
use super::trace::ROUTING_HEADERS;

/// The last words of the JSON members that hold what a buyer typed.
const TYPED_MEMBERS: &str = "address bio city comment comments company description instructions \
    line1 line2 message name note notes query review search street text title";

/// A response that came from the network as it is, with the request that it answered. A request
/// with no answer that counts is one without success.
#[derive(Clone, Default)]
pub struct Response {
    pub kind: ResponseKind,
    pub url: String,
    pub request_headers: BTreeMap<String, String>,
    pub request_body: String,
    pub is_success: bool,
    pub is_html: bool,
    pub body: String,
    /// Each as `name=value`.
    pub cookies_set: Vec<String>,
    /// What the server sent is not known, because it was changed, blocked or lost.
    pub is_withheld: bool,
}

impl Response {
    /// Whether a request's header can have a server answer for another address, buyer or seller.
    pub fn is_chosen_by_header(name: &str, value: &str) -> bool {
        contains_any(name, ROUTING_HEADERS)
            || contains_any(
                name,
                "authorization basket cart cookie currency host if- order range session",
            )
            || Identity::of(name, value).is_some()
    }

    /// The request's query and body.
    fn carried(&self) -> String {
        let query = self.url.split_once('?').unwrap_or_default().1;
        let query = query.split('#').next().unwrap_or_default();
        decoded(&format!("{query}&{}", self.request_body))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum ResponseKind {
    /// The tab's own document.
    Page,
    Frame,
    Script,
    /// The answer to `fetch` or `XMLHttpRequest`.
    #[default]
    Data,
}

/// Whose checkout it is.
#[derive(Clone)]
pub struct Shop {
    /// The address of the top page.
    pub page: PageUrl,
    /// Names the documents that show it, so that a later reading is of the same checkout.
    pub documents: Vec<String>,
    /// The page's host serves many sellers.
    pub is_shared: bool,
    pub processor: Option<Processor>,
}

pub struct ServedCheckout {
    pub(super) shop: Shop,
    pub(super) sources: Vec<Source>,
    /// A response of the shop's is withheld, and it may have named another total or seller.
    pub(super) is_incomplete: bool,
    /// What each request to the shop carried, in lower case, with its position among the responses.
    requests: Vec<(usize, String)>,
}

/// One response of the shop's, ready to be searched.
pub(super) struct Source {
    pub kind: ResponseKind,
    pub url: Url,
    pub html: Html,
    /// The body, or the page's inline scripts, where they are JSON.
    pub json: Vec<Value>,
    /// What it gives to scripts: code, settings and data.
    pub code: String,
    /// The named values in its data and attributes.
    pub members: Vec<Member>,
    /// The part of its code that may say who is paid.
    pub keys: String,
    position: usize,
    /// A processor's own script, which is the same for every seller.
    pub is_library: bool,
    pub authorization: Option<String>,
    /// The request's query, body and headers, in lower case.
    sent: String,
    posted: String,
    cookies: String,
    cookies_set: Vec<String>,
}

impl ServedCheckout {
    /// The responses are in the order of their requests. Without the tab's own document nothing is
    /// known, since the rest was asked for by a page that a driver may have written.
    pub fn new(shop: Shop, responses: &[Response]) -> Self {
        let read = |(position, response)| Source::read(response, position, &shop);
        let known = responses
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.is_withheld);
        let (pages, rest): (Vec<_>, Vec<_>) =
            known.partition(|(_, it)| it.kind == ResponseKind::Page);
        let mut sources: Vec<_> = pages.into_iter().filter_map(read).collect();
        if !sources.is_empty() {
            let shops = rest
                .into_iter()
                .filter(|(_, it)| is_the_shops(it, &shop, &sources));
            let more: Vec<_> = shops.filter_map(read).collect();
            sources.extend(more);
        }
        // A shared host keeps nothing for a buyer, and only its session vouches for a seller.
        let is_own = |it: &Response| {
            !shop.is_shared
                && PageUrl::parse(&it.url).is_some_and(|url| url.shares_owner_with(&shop.page))
        };
        let own = responses.iter().enumerate().filter(|(_, it)| is_own(it));
        let mut served = Self {
            is_incomplete: false,
            requests: own
                .clone()
                .map(|(at, it)| (at, it.carried().to_lowercase()))
                .collect(),
            shop: shop.clone(),
            sources,
        };
        // A request after the last total, to a path that the shop's code lacks, is not the shop's.
        let priced_at = LazyCell::new(|| {
            served
                .sources
                .iter()
                .filter(|it| it.has_total())
                .map(|it| it.position)
                .max()
        });
        let is_incomplete = own.filter(|(_, it)| it.is_withheld).any(|(at, it)| {
            priced_at.is_none_or(|last| at < last)
                || Url::parse(&it.url).is_ok_and(|url| served.names_path(&url))
        });
        served.is_incomplete = is_incomplete;
        served
    }

    /// Whether a request before this response carried the text, so that the shop may have stored
    /// it. A short text is in some request by chance.
    pub(super) fn was_sent_before(&self, source: &Source, text: &str) -> bool {
        let mut earlier = self.requests.iter().filter(|(at, _)| *at < source.position);
        text.len() >= 6 && earlier.any(|(_, it)| has_token(it, &text.to_lowercase()))
    }

    /// Whether the server set this cookie, or wrote the page for a request that had it.
    pub(super) fn knows_cookie(&self, name: &str, value: &str) -> bool {
        let cookie = format!("{name}={value}");
        self.sources.iter().any(|source| {
            let mut sent = source.cookies.split([';', '\n']).map(str::trim);
            source.cookies_set.contains(&cookie)
                || source.is_page() && sent.any(|it| it.eq_ignore_ascii_case(&cookie))
        })
    }

    pub fn shop(&self) -> &Shop {
        &self.shop
    }

    /// Whether the server's own copy of the page is known.
    pub fn has_page(&self) -> bool {
        !self.sources.is_empty()
    }

    pub(super) fn scripts(&self) -> impl Iterator<Item = &String> {
        self.sources.iter().flat_map(Source::scripts)
    }

    /// Whether the shop's own code or page refers to this domain.
    pub(super) fn uses_domain(&self, domain: &str) -> bool {
        self.sources.iter().any(|it| {
            let mut hosts = it.html.script_addresses.iter().filter_map(Url::host_str);
            let is_named = has_token(&it.code, domain) || hosts.any(|it| has_token(it, domain));
            is_named && !it.was_sent(domain)
        })
    }

    pub(super) fn forms(&self) -> impl Iterator<Item = &Form> {
        self.sources.iter().flat_map(|source| &source.html.forms)
    }

    /// The form that takes the card, once for each time that it was sent. None if the server sent
    /// several that are as likely and that go to different addresses.
    pub(super) fn card_forms(&self) -> Vec<(&Source, &Form)> {
        let rank = |(source, form): &(&Source, &Form)| {
            let is_payment = is_payment_path(form.actions[0].path());
            let fields = form.card_fields();
            // A driver can have the page fetch any other page of the shop, with its forms.
            let is_own = source.kind == ResponseKind::Page && fields > 1;
            (is_own, fields, is_payment)
        };
        let sources = self.sources.iter();
        let mut forms: Vec<_> = sources
            .flat_map(|source| source.html.forms.iter().map(move |form| (source, form)))
            .filter(|(_, form)| form.card_fields() > 0)
            .collect();
        let best = forms.iter().map(rank).max();
        forms.retain(|it| Some(rank(it)) == best);
        if forms
            .iter()
            .any(|(_, it)| it.actions[0] != forms[0].1.actions[0])
        {
            forms.clear();
        }
        forms
    }

    /// Whether the server's code or data has this word, other than by repeating a request.
    pub(super) fn names(&self, word: &str) -> bool {
        let mut sources = self.sources.iter();
        sources.any(|it| has_token(&it.code, word) && !it.was_sent(word))
    }
}

impl Source {
    fn read(response: &Response, position: usize, shop: &Shop) -> Option<Self> {
        let url = Url::parse(&response.url).ok()?;
        let parse = |text: &str| serde_json::from_str::<Value>(text).ok();
        let is_script = response.kind == ResponseKind::Script;
        // Some servers call everything HTML.
        let is_html = response.is_html && !is_script && parse(&response.body).is_none();
        let mut html = if is_html {
            Html::read(&response.body, &url)
        } else {
            Html::default()
        };
        let (mut code, mut json) = (html.settings.clone(), Vec::new());
        let (mut members, mut keys) = (std::mem::take(&mut html.members), String::new());
        for text in html
            .scripts
            .iter()
            .chain((!is_html).then_some(&response.body))
        {
            match parse(text) {
                Some(value) => {
                    write_members("", &value, &mut code);
                    members.extend(Member::all_in(url.path(), &value));
                    json.push(value);
                }
                None => {
                    let text = text.replace("\\/", "/");
                    code.extend([&text, "\n"]);
                    if is_script {
                        keys.push_str(&text);
                    } else if is_html {
                        keys.extend([&without_other_texts(&text), "\n"]);
                    } else {
                        members.extend(Member::all_in_text(url.path(), &text));
                    }
                }
            }
        }
        // Some servers call a bare token HTML.
        if is_html && !response.body.contains('<') {
            members.extend(Member::all_in_text(url.path(), &response.body));
        }
        for Member { name, value, .. } in &members {
            // A page's frames and handlers are the shop's own code.
            let is_code = is_html && is_listed(name, "src onclick onload onsubmit");
            if is_code || is_named_like_key(name) {
                keys.extend(["\n", value]);
            }
        }
        let header = |name: &str| {
            let mut headers = response.request_headers.iter();
            let found = headers.find(|(key, _)| key.eq_ignore_ascii_case(name));
            found.map(|(_, value)| value.clone())
        };
        let mut sent = response.carried();
        if is_vouched_for(response, shop) {
            keys.extend(["\n", &sent]);
            code.push_str(&std::mem::take(&mut sent));
        }
        let headers = response.request_headers.iter();
        for (_, value) in headers.filter(|(name, _)| is_chosen_by_page(name)) {
            sent.extend(["\n", value]);
        }
        let is_processors =
            |page: PageUrl| shop.processor.iter().any(|it| it.shares_domain_with(&page));
        Some(Self {
            kind: response.kind,
            is_library: is_script && PageUrl::parse(&response.url).is_some_and(is_processors),
            url,
            html,
            json,
            members,
            keys: with_base64_decoded(keys),
            position,
            posted: decoded(&response.request_body),
            cookies_set: response.cookies_set.clone(),
            code: with_base64_decoded(code),
            authorization: header("authorization"),
            sent: with_base64_decoded(sent).to_lowercase(),
            cookies: decoded(&header("cookie").unwrap_or_default()).to_lowercase(),
        })
    }

    pub fn is_page(&self) -> bool {
        self.kind == ResponseKind::Page
    }

    /// Its script code alone, without settings such as hidden fields.
    pub fn scripts(&self) -> impl Iterator<Item = &String> {
        let own = (self.kind == ResponseKind::Script).then_some(&self.code);
        self.html.scripts.iter().chain(own)
    }

    /// Whether its code has this path or piece of one, which is given without its outer slashes.
    /// A bare word in quotes is not enough, since a script has many.
    pub fn has_path(&self, path: &str) -> bool {
        self.code.match_indices(path).any(|(start, _)| {
            let (before, after) = (&self.code[..start], &self.code[start + path.len()..]);
            let is_rooted = before.ends_with('/');
            let is_quoted = before.ends_with(['"', '\'', '`']);
            let ends = after
                .trim_start_matches('/')
                .starts_with(['"', '\'', '`', '?', '$']);
            ends && (is_rooted || is_quoted && (path.contains('/') || after.starts_with('/')))
        })
    }

    /// Whether the request's query, body or headers held this text, which the server may only have
    /// repeated.
    pub fn was_sent(&self, text: &str) -> bool {
        has_token(&self.sent, &text.to_lowercase())
    }

    /// The same for the request's body alone.
    pub fn was_posted(&self, text: &str) -> bool {
        has_token(&self.posted, text)
    }

    /// The same for the request's path.
    pub fn was_in_path(&self, text: &str) -> bool {
        has_token(
            &decoded(self.url.path()).to_lowercase(),
            &text.to_lowercase(),
        )
    }

    /// The same for the request's cookies.
    pub fn was_in_cookies(&self, text: &str) -> bool {
        has_token(&self.cookies, &text.to_lowercase())
    }
}

/// A driver can have the page load anything from anywhere, so another party's response counts only
/// if it is a script that the shop's page loads, or one from the same folder.
fn is_the_shops(response: &Response, shop: &Shop, pages: &[Source]) -> bool {
    let Some(url) = PageUrl::parse(&response.url).filter(|_| response.is_success) else {
        return false;
    };
    let is_own = url.shares_owner_with(&shop.page) && url.is_secure();
    if response.kind == ResponseKind::Script {
        let named = pages.iter().flat_map(|it| &it.html.script_addresses);
        let is_beside = |script: &Url| match script.join(".") {
            Ok(folder) if folder.path().matches('/').count() > 2 => {
                response.url.starts_with(folder.as_str())
            }
            _ => script.as_str() == response.url,
        };
        return is_own || named.into_iter().any(is_beside);
    }
    if shop.is_shared {
        is_vouched_for(response, shop)
    } else {
        is_own
    }
}

/// On a processor's own page, the processor accepts a request about the page's session only with
/// that seller's key. So what such a request carried is the seller's.
fn is_vouched_for(response: &Response, shop: &Shop) -> bool {
    let Some(url) = PageUrl::parse(&response.url) else {
        return false;
    };
    let mut receivers = shop.processor.iter().flat_map(|it| &it.posts_to);
    let is_processors = url.shares_owner_with(&shop.page) || receivers.any(|it| it == url.host());
    let session = shop
        .page
        .as_str()
        .split('/')
        .skip(3)
        .filter(|it| is_id_like(it))
        .last();
    shop.is_shared
        && response.kind == ResponseKind::Data
        && response.is_success
        && is_processors
        && session.is_some_and(|id| url.as_str().split('/').any(|it| it == id))
}

/// Writes each value on a line as `name="value"`, apart from those that a buyer may have typed.
fn write_members(name: &str, value: &Value, code: &mut String) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                // `seller: { id: 7 }` says what `seller_id: 7` does.
                let key = if key == "id" {
                    format!("{name}_id")
                } else {
                    key.clone()
                };
                code.extend([&key, "\n"]);
                write_members(&key, member, code);
            }
        }
        Value::Array(items) => items.iter().for_each(|it| write_members(name, it, code)),
        _ if words(name)
            .last()
            .is_some_and(|it| is_listed(it, TYPED_MEMBERS)) => {}
        Value::String(text) => code.extend([name, "=\"", text, "\"\n"]),
        _ => code.extend([name, "=\"", &value.to_string(), "\"\n"]),
    }
}

fn is_chosen_by_page(header: &str) -> bool {
    let header = header.to_ascii_lowercase();
    !header.starts_with("sec-")
        && !header.starts_with(':')
        && !is_listed(
            &header,
            "accept accept-encoding accept-language cache-control connection content-length \
             content-type cookie host if-modified-since if-none-match origin pragma priority \
             referer upgrade-insecure-requests user-agent",
        )
}

/// The text as it is, then with its percent escapes undone.
fn decoded(text: &str) -> String {
    let mut both = text.to_owned();
    for (name, value) in form_urlencoded::parse(text.as_bytes()) {
        both.extend(["\n", &name, "=\"", &value, "\""]);
    }
    both
}
