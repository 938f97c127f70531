//! The requests of one tab's present document, or of one service worker.

use std::collections::{BTreeMap, HashSet, VecDeque};

use seal::{Response, ResponseKind};
use serde::Deserialize;
use url::Url;

use crate::chromium::pipe::Message;

const MAX_EXCHANGES: usize = 500;
const MAX_FRAMES: usize = 1000;
const MAX_FORGOTTEN: usize = 1000;
const MAX_ADDRESS_BYTES: usize = 16 << 10;

pub struct Log {
    pub target_id: String,
    /// The session that this one was attached from.
    pub parent: String,
    /// Oldest first.
    exchanges: VecDeque<Exchange>,
    frames: HashSet<String>,
    /// The origins of the exchanges that there was no room for.
    forgotten: HashSet<String>,
    /// The headers of a request that has not been announced yet, with its id.
    early_headers: Option<(String, Headers)>,
}

#[derive(Clone, Default)]
pub struct Exchange {
    /// A navigation's is also the id of its document.
    pub id: String,
    /// Where it was first sent, and then each place that it was redirected to.
    pub addresses: Vec<String>,
    pub has_request_body: bool,
    pub is_from_worker: bool,
    /// Without its bodies.
    pub response: Response,
    method: String,
    /// When its headers came from the network. A response that a worker made has no such time.
    received_at: Option<f64>,
    pub is_answered: bool,
    /// It was blocked or it broke off. One that the page itself gave up is not counted.
    pub has_failed: bool,
}

type Headers = BTreeMap<String, String>;

/// The parameters of the events about a request.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Event {
    request_id: String,
    frame_id: String,
    #[serde(rename = "type")]
    kind: String,
    request: Sent,
    response: Received,
    headers: Headers,
    canceled: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Sent {
    url: String,
    method: String,
    headers: Headers,
    has_post_data: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", default)]
struct Received {
    status: u16,
    mime_type: String,
    from_service_worker: bool,
    service_worker_response_source: Option<String>,
    response_time: Option<f64>,
}

impl Log {
    pub fn new(target_id: &str, parent: &str) -> Self {
        Self {
            target_id: target_id.to_owned(),
            parent: parent.to_owned(),
            exchanges: VecDeque::new(),
            frames: HashSet::new(),
            forgotten: HashSet::new(),
            early_headers: None,
        }
    }

    /// Takes note of an event. If a frame is about to load a document, gives its id and the address.
    pub fn note(&mut self, event: &Message) -> Option<(String, String)> {
        match event.method? {
            "Network.requestWillBeSent" => return self.on_request(event.params()?),
            "Network.requestWillBeSentExtraInfo" => self.on_headers(event.params()?),
            "Network.responseReceived" => self.on_response(&event.params()?),
            "Network.responseReceivedExtraInfo" => self.on_response_headers(&event.params()?),
            "Network.loadingFailed" => {
                let event: Event = event.params()?;
                self.find(&event.request_id)?.has_failed = !event.canceled;
            }
            _ => {}
        }
        None
    }

    pub fn document_id(&self) -> Option<&str> {
        self.exchanges
            .iter()
            .find(|it| it.is_document())
            .map(|it| it.id.as_str())
    }

    pub fn has_frame(&self, id: &str) -> bool {
        self.frames.contains(id)
    }

    /// Oldest first.
    pub fn exchanges(&self) -> impl Iterator<Item = &Exchange> {
        self.exchanges.iter()
    }

    /// Whether the same address has answered again since. One address may serve several kinds of
    /// `POST`, so none of those replaces another.
    pub fn is_replaced(&self, exchange: &Exchange) -> bool {
        let mut later = self
            .exchanges
            .iter()
            .rev()
            .take_while(|it| it.id != exchange.id);
        exchange.method == "GET"
            && !exchange.is_document()
            && later.any(|it| {
                it.response.is_success
                    && it.is_answered
                    && it.method == "GET"
                    && it.response.url == exchange.response.url
            })
    }

    /// The origins that sent something which is no longer known. `None` if there are too many.
    pub fn forgotten(&self) -> Option<&HashSet<String>> {
        (self.forgotten.len() < MAX_FORGOTTEN).then_some(&self.forgotten)
    }

    /// A page that polls must not push out its own document and scripts.
    fn make_room(&mut self) {
        let oldest = |kind| {
            self.exchanges
                .iter()
                .position(|it| it.response.kind == kind)
        };
        let oldest = oldest(ResponseKind::Data).or(oldest(ResponseKind::Frame));
        let at = oldest.unwrap_or(MAX_EXCHANGES - 1);
        let is_lost = !self.is_replaced(&self.exchanges[at]) && self.forgotten().is_some();
        if let Some(lost) = self.exchanges.remove(at).filter(|_| is_lost) {
            let addresses = lost.addresses.iter().filter_map(|it| Url::parse(it).ok());
            self.forgotten
                .extend(addresses.map(|it| it.origin().ascii_serialization()));
        }
    }

    fn on_request(&mut self, event: Event) -> Option<(String, String)> {
        let Event {
            request_id: id,
            frame_id,
            kind,
            request,
            ..
        } = event;
        let kind = match kind.as_str() {
            "Document" if frame_id == self.target_id => ResponseKind::Page,
            "Document" => ResponseKind::Frame,
            "Script" => ResponseKind::Script,
            "XHR" | "Fetch" => ResponseKind::Data,
            _ => return None,
        };
        if !request.url.starts_with("http") || request.url.len() > MAX_ADDRESS_BYTES {
            self.exchanges.retain(|it| it.id != id);
            return None;
        }
        if self.find(&id).is_none() {
            if self.exchanges.len() == MAX_EXCHANGES {
                self.make_room();
            }
            self.exchanges.push_back(Exchange {
                id: id.clone(),
                ..Exchange::default()
            });
        }
        let early = self.early_headers.take_if(|(of, _)| *of == id);
        let exchange = self.find(&id)?;
        exchange.response.kind = kind;
        exchange.response.url.clone_from(&request.url);
        exchange.add_headers(request.headers);
        exchange.add_headers(early.unwrap_or_default().1);
        exchange.addresses.push(request.url.clone());
        (exchange.method, exchange.has_request_body) = (request.method, request.has_post_data);
        if kind != ResponseKind::Frame {
            return None;
        }
        if self.frames.len() < MAX_FRAMES {
            self.frames.insert(frame_id.clone());
        }
        Some((frame_id, request.url))
    }

    /// Only these headers include the cookies.
    fn on_headers(&mut self, event: Event) {
        match self.find(&event.request_id) {
            Some(exchange) => exchange.add_headers(event.headers),
            None => self.early_headers = Some((event.request_id, event.headers)),
        }
    }

    /// Only these headers include the cookies that the server sets.
    fn on_response_headers(&mut self, event: &Event) {
        let headers = event.headers.iter();
        let set = headers.filter(|(name, _)| name.eq_ignore_ascii_case("set-cookie"));
        let cookies = set
            .flat_map(|(_, it)| it.lines())
            .filter_map(|it| it.split(';').next());
        if let Some(exchange) = self.find(&event.request_id) {
            exchange
                .response
                .cookies_set
                .extend(cookies.map(str::to_owned));
        }
    }

    fn on_response(&mut self, event: &Event) {
        let Received {
            status,
            mime_type,
            from_service_worker,
            service_worker_response_source: source,
            response_time,
        } = &event.response;
        let Some(exchange) = self.find(&event.request_id) else {
            return;
        };
        exchange.response.is_success = (200..300).contains(status) || *status == 304;
        exchange.response.is_html = mime_type.contains("html");
        exchange.is_from_worker = *from_service_worker;
        let is_fetched = |it: &String| it == "network" || it == "http-cache";
        exchange.received_at = response_time.filter(|_| source.as_ref().is_none_or(is_fetched));
        let is_page = exchange.response.kind == ResponseKind::Page;
        // A download, or an answer with no content, leaves the tab's document where it is.
        exchange.is_answered =
            !is_page || exchange.response.is_html && !matches!(status, 204 | 205);
        if exchange.is_document() {
            self.exchanges.retain(|it| it.id == event.request_id);
            self.frames.clear();
            self.forgotten.clear();
        }
    }

    fn find(&mut self, id: &str) -> Option<&mut Exchange> {
        self.exchanges.iter_mut().rev().find(|it| it.id == id)
    }
}

impl Exchange {
    /// This exchange with what a service worker added to its request, if the worker answered it by
    /// passing on `fetched`.
    pub fn passed_on_from(&self, fetched: &Self) -> Option<Self> {
        let is_same = self.received_at.is_some()
            && self.received_at == fetched.received_at
            && (&self.method, &self.response.url) == (&fetched.method, &fetched.response.url);
        let mut whole = is_same.then(|| self.clone())?;
        whole.addresses.extend(fetched.addresses.iter().cloned());
        whole.add_headers(fetched.response.request_headers.clone());
        Some(whole)
    }

    /// Stands for a response from this address that is not known as the server sent it.
    pub fn withheld(address: &str) -> Self {
        let response = Response {
            url: address.to_owned(),
            is_withheld: true,
            ..Response::default()
        };
        Self {
            response,
            ..Self::default()
        }
    }

    /// This exchange without its answer. What its request carried still matters.
    pub fn request_alone(&self) -> Self {
        let mut alone = self.clone();
        (alone.is_answered, alone.response.is_success) = (false, false);
        alone
    }

    fn is_document(&self) -> bool {
        self.is_answered && self.response.kind == ResponseKind::Page
    }

    /// A `Basic` header holds a password, so it is not kept.
    fn add_headers(&mut self, headers: Headers) {
        let kept = headers
            .into_iter()
            .filter(|(_, value)| !value.starts_with("Basic "));
        let named = kept.map(|(name, value)| (name.to_ascii_lowercase(), value));
        self.response.request_headers.extend(named);
    }
}
