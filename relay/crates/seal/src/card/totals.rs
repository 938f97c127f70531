//! The total that the shop's server named, in its HTML or in JSON.

use std::cell::LazyCell;
use std::sync::LazyLock;

use extension_core::checkout::Total;
use regex::bytes::Regex;
use serde_json::{Map, Value};

use super::served::{ResponseKind, ServedCheckout, Source};
use super::text::{contains_any, has_token, is_listed, pattern, words};

/// A JSON member is a total if it has one of these words, and no others but `TOTAL_EXTRAS`.
const TOTAL_WORDS: &str = "total due grandtotal";
const TOTAL_EXTRAS: &str = "amount basket cart cent cents checkout display formatted grand gross in \
    minor order pay price to units value";
/// Beside one of these, `total` counts results.
const PAGING_MEMBERS: &str = "hits limit offset page pages pagesize perpage results skip";
/// Beside one of these, a whole number is in the currency's smallest unit.
const MINOR_UNIT_MEMBERS: &str = "amounttotal clientsecret currencyminorunit fractiondigits";

/// Code that turns cents into a price.
static DIVIDES_BY_100: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)(?:total|amount|due|cents|\.format\([\w.]+)\w*\)?\s*/\s*100\b|/\s*100\s*\)\s*\.(?:toFixed\(2|toLocaleString)",
    )
});

/// The amount that the agent asks to pay.
#[derive(Clone, Debug)]
pub struct Amount {
    /// In the currency's smallest unit.
    pub minor_units: u64,
    pub decimal_places: u32,
    /// An ISO 4217 code.
    pub currency: String,
    pub symbol: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ServerTotal {
    Agrees,
    Differs(Total),
    NotFound,
}

/// A total in JSON. Its mark is empty if the JSON names no currency.
struct JsonTotal {
    total: Total,
    is_in_minor_units: bool,
}

impl ServedCheckout {
    /// Compares the largest total that the server named. A driver can make the server name a
    /// smaller one too, by fetching another basket or by writing one in a delivery note.
    ///
    /// `is_its_currency` says whether a total's mark stands for the amount's currency.
    pub fn total(&self, amount: &Amount, is_its_currency: impl Fn(&Total) -> bool) -> ServerTotal {
        let mut named = self.named_totals(amount);
        let size = |total: &Total| amount.read(&total.figure).unwrap_or(u64::MAX);
        named.retain(|(_, total)| size(total) > 0);
        let is_foreign = |total: &Total| !total.mark.is_empty() && !is_its_currency(total);
        let largest = named.into_iter().max_by_key(|(is_doubtful, total)| {
            (
                size(total),
                is_foreign(total),
                !is_doubtful,
                !total.mark.is_empty(),
            )
        });
        match largest {
            Some((_, total)) if size(&total) != amount.minor_units || is_foreign(&total) => {
                ServerTotal::Differs(total)
            }
            Some((false, total)) if !total.mark.is_empty() && !self.is_incomplete => {
                ServerTotal::Agrees
            }
            _ => ServerTotal::NotFound,
        }
    }

    /// Whether a policy or the owner may have taken the amount for the server's total. Nothing that
    /// a driver fetches or withholds after the approval makes this false.
    pub(super) fn may_have_named(&self, amount: &Amount) -> bool {
        let is_amount =
            |(_, it): &(bool, Total)| amount.read(&it.figure) == Some(amount.minor_units);
        self.is_incomplete || self.named_totals(amount).iter().any(is_amount)
    }

    /// Each total, after whether a driver may have chosen it.
    fn named_totals(&self, amount: &Amount) -> Vec<(bool, Total)> {
        let codes = || {
            self.sources
                .iter()
                .filter(|it| !it.is_library)
                .map(|it| &it.code)
        };
        let counts_cents =
            self.shop.is_shared || codes().any(|it| DIVIDES_BY_100.is_match(it.as_bytes()));
        let mut lines = self
            .sources
            .iter()
            .flat_map(|it| &it.html.checkout_text.lines);
        let names_currency =
            |it: &String| it.contains(&amount.symbol) || has_token(it, &amount.currency);
        let is_currency_named = lines.any(names_currency)
            || codes().any(|it| has_token(it, &amount.currency) || has_symbol(it, &amount.symbol));

        let pages = self
            .sources
            .iter()
            .filter(|it| it.kind == ResponseKind::Page);
        let printed: Vec<_> = pages
            .flat_map(|it| it.html.checkout_text.named_totals())
            .filter_map(|it| amount.read(&it.figure))
            .collect();
        let mut named = Vec::new();
        for source in &self.sources {
            // A driver can fetch any address, so one that the shop's code lacks can only raise it.
            let is_unasked = LazyCell::new(|| {
                !source.is_page() && !self.shop.is_shared && !self.names_path(&source.url)
            });
            let is_doubtful = |it: &Total| source.was_sent(&it.figure) || *is_unasked;
            let in_html = source.html.checkout_text.named_totals().into_iter();
            named.extend(in_html.map(|total| (is_doubtful(&total), total)));
            for JsonTotal {
                mut total,
                is_in_minor_units,
            } in source.json_totals()
            {
                let is_doubtful = is_doubtful(&total);
                // Without a sign of cents, 480 is 480.00: the larger reading is the safe one.
                let cents = total.figure.parse().ok();
                let is_cents = |it: &u64| is_in_minor_units || counts_cents || printed.contains(it);
                if let Some(cents) = cents.filter(is_cents) {
                    total.figure = amount.write(cents);
                }
                if total.mark.is_empty() && is_currency_named {
                    total.mark.clone_from(&amount.currency);
                }
                named.push((is_doubtful, total));
            }
        }
        named
    }
}

impl Amount {
    /// Whether a parameter's value is this amount, in either unit.
    pub(super) fn is_written_as(&self, value: &str) -> bool {
        self.read(value) == Some(self.minor_units) || value.parse() == Ok(self.minor_units)
    }

    /// A figure such as `1.234,50` in the smallest unit.
    fn read(&self, figure: &str) -> Option<u64> {
        let places = self.decimal_places as usize;
        // Three digits after the last mark are thousands, unless the currency has three places.
        let split = figure.rsplit_once(['.', ',']);
        let split = split.filter(|(_, end)| end.len() != 3 || places == 3);
        let (whole, fraction) = split.unwrap_or((figure, ""));
        let fraction = fraction.trim_end_matches('0');
        let whole = whole.replace(|it: char| !it.is_ascii_digit(), "");
        let digits = format!("{whole}{fraction:0<places$}");
        digits.parse().ok().filter(|_| fraction.len() <= places)
    }

    fn write(&self, minor_units: u64) -> String {
        let (places, unit) = (
            self.decimal_places as usize,
            10_u64.pow(self.decimal_places),
        );
        match places {
            0 => minor_units.to_string(),
            _ => format!("{}.{:0places$}", minor_units / unit, minor_units % unit),
        }
    }
}

impl Source {
    pub(super) fn has_total(&self) -> bool {
        !self.html.checkout_text.named_totals().is_empty() || !self.json_totals().is_empty()
    }

    fn json_totals(&self) -> Vec<JsonTotal> {
        let mut totals = Vec::new();
        for value in &self.json {
            // Several answers may come in one list.
            let answers = value
                .as_array()
                .map_or(std::slice::from_ref(value), Vec::as_slice);
            for members in answers.iter().filter_map(Value::as_object) {
                let is_sum = currency_in(members).is_some();
                collect_totals(members, is_sum, "", &mut totals);
            }
        }
        totals
    }
}

/// Lists are passed over, since their totals are those of single lines or of earlier orders.
/// `is_sum` says that the object stands for one sum, so that its `amount` is a total.
fn collect_totals(
    members: &Map<String, Value>,
    is_sum: bool,
    mark: &str,
    found: &mut Vec<JsonTotal>,
) {
    let has = |list| {
        members
            .keys()
            .any(|key| is_listed(&words(key).concat(), list))
    };
    let mark = currency_in(members).unwrap_or(mark);
    for (key, value) in members {
        let name = words(key);
        let is_total = name.iter().any(|it| is_listed(it, TOTAL_WORDS))
            && name
                .iter()
                .all(|it| is_listed(it, TOTAL_WORDS) || is_listed(it, TOTAL_EXTRAS))
            && !(key == "total" && has(PAGING_MEMBERS));
        let is_amount =
            is_sum && is_listed(&name.concat(), "amount amountcents centamount gross value");
        let figure = match value {
            Value::Object(inner) => {
                collect_totals(inner, is_total, mark, found);
                continue;
            }
            _ if !is_total && !is_amount => continue,
            Value::Number(number) if number.is_f64() => {
                format!("{:.4}", number.as_f64().unwrap_or_default())
            }
            Value::Number(number) => number.to_string(),
            Value::String(text) => text.clone(),
            _ => continue,
        };
        let is_digit = |it: char| it.is_ascii_digit();
        let (Some(start), Some(end)) = (figure.find(is_digit), figure.rfind(is_digit)) else {
            continue;
        };
        let digits = &figure[start..=end];
        if digits.contains(char::is_alphabetic) || digits.contains('-') {
            continue;
        }
        let own_mark = [&figure[..start], &figure[end + 1..]]
            .concat()
            .trim()
            .to_owned();
        let total = Total {
            figure: match digits.strip_suffix("00") {
                Some(shorter) if value.is_f64() => shorter.to_owned(),
                // A price with a mark is never in cents.
                _ if !own_mark.is_empty() && digits.chars().all(is_digit) => format!("{digits}.00"),
                _ => digits.to_owned(),
            },
            mark: if own_mark.is_empty() {
                mark.to_uppercase()
            } else {
                own_mark
            },
        };
        let is_in_minor_units = contains_any(key, "cent minor") || has(MINOR_UNIT_MEMBERS);
        found.push(JsonTotal {
            total,
            is_in_minor_units,
        });
    }
}

fn currency_in(members: &Map<String, Value>) -> Option<&str> {
    let is_currency = |key: &str| is_listed(&words(key).concat(), "currency currencycode");
    members.iter().find(|(key, _)| is_currency(key))?.1.as_str()
}

/// In code, a `$` is a currency's only where a text begins with it.
fn has_symbol(code: &str, symbol: &str) -> bool {
    match symbol {
        "$" => ["$${", "$\"", "$'"].iter().any(|it| code.contains(it)),
        _ => code.contains(symbol),
    }
}
