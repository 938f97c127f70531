//! What a merchant's page says apart from its fields: the total, and the button that pays.

use std::sync::LazyLock;

use regex_lite::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::classify::mentions;
use crate::field::Handle;

/// Sums that are what the buyer pays, the surer first.
const TOTALS: [&str; 2] = [
    "grand total|total due|amount due|total to pay|total ttc|total a pagar|zu zahlen|à payer",
    "total|to pay|gesamt|summe|totaal|te betalen|razem|do zapłaty|att betala|итого|к оплате|合計|合计|总计|합계",
];
const PARTIAL_SUMS: &str = "subtotal|sub total|sub-total|sous|zwischen|subtotaal|saving|discount|total tax|tax total|total vat|\
    vat total|total tva|total ht|total shipping|shipping total|item total|items total|excl|before|小計|小计";
const GOES_ON: &str = "continue|next|submit|weiter|continu|suivant";
/// What only a page that is still waiting for the payment has on a button.
const STILL_PAYS: &str = "pay now|place order|place your order|submit order|confirm order|confirm and pay|complete order|\
    complete purchase|zahlungspflichtig|payer|pagar";
const PAYS: &str = "pay|place order|place your order|buy|purchase|complete|confirm|submit order|donate|subscribe|book now|\
    zahlen|zahlungspflichtig|kaufen|bestellen|commander|acheter|valider|paga|comprar|finalizar|acquista|betal|\
    zapłać|kupuję|оплатить|支払|購入|注文|支付|付款|결제";
const PAYS_ANOTHER_WAY: &str = "paypal|apple|google|amazon|klarna|venmo|later|another|other |method|back|cancel|coupon|gift|apply|address";

/// A mark for a currency, before or after a figure.
static PRICE: LazyLock<Regex> = LazyLock::new(|| {
    let mark = r"[A-Z]{0,3}[$€£¥￥₹₩₽₺₪฿]|\b[A-Z]{3}\b|zł|Kč|\bkr\b|円|元";
    let figure = "[0-9]{1,3}(?:[.,'’ \u{a0}\u{202f}][0-9]{2,3})*[.,'’ \u{a0}\u{202f}][0-9]{3}(?:[.,][0-9]{1,2})?|[0-9]+(?:[.,][0-9]{1,2})?";
    let gap = "[ \u{a0}\u{202f}]?";
    Regex::new(&format!(
        "(?:({mark}){gap})?({figure})(?:{gap}({mark})(?:[^0-9]|$))?"
    ))
    .expect("the pattern is valid")
});

/// The visible text and the buttons of one document. A live page's stay in the extension.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct CheckoutText {
    pub lines: Vec<String>,
    pub buttons: Vec<CheckoutButton>,
    /// For each superscript that shows, the end of the text before it and of its own.
    pub raised: Vec<(String, String)>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CheckoutButton {
    pub handle: Handle,
    pub text: String,
    /// It sends the form that the card's frame is in.
    pub sends_card: bool,
    /// How many levels above the card's frame their common ancestor is.
    pub distance: u32,
}

/// A price as the page prints it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Total {
    pub figure: String,
    /// A symbol or a code.
    pub mark: String,
}

impl CheckoutText {
    /// The sum that is named as the total, or else the price on the button. Where the page gives
    /// several that differ, none is picked.
    pub fn total(&self) -> Option<Total> {
        let raised: Vec<_> = self.raised.iter().filter_map(digits_with_cents).collect();
        // In the lines `19⁹⁰` and `1990` look alike, so only their count shows that all are raised.
        let mut always = raised.clone();
        always.retain(|digits| {
            let figures = self.lines.iter().flat_map(|line| line.split(is_no_digit));
            figures
                .filter(|figure| figure.ends_with(digits.as_str()))
                .count()
                == raised
                    .iter()
                    .filter(|other| other.ends_with(digits.as_str()))
                    .count()
        });
        let total = self.total_with(&raised)?;
        (always == raised || self.total_with(&always)? == total).then_some(total)
    }

    /// Every sum that is named as a total, and the price on the button that pays. One line that
    /// calls itself the grand total does not hide the others here.
    pub fn named_totals(&self) -> Vec<Total> {
        let mut totals = Vec::new();
        for (at, line) in self.lines.iter().enumerate() {
            if TOTALS.iter().any(|names| names_a_sum(line, names)) {
                let runs = (1..=3).filter_map(|count| self.lines.get(at..at + count));
                let mut prices = runs.map(|lines| prices_in(&lines.join(" "), &[]));
                totals.extend(prices.find(|it| !it.is_empty()).unwrap_or_default());
            }
        }
        // Beside a named total, another button with a price is more likely an offer.
        let is_named = !totals.is_empty();
        let buttons = self.buttons.iter().filter(|button| {
            button.says(PAYS) && (!is_named || button.sends_card || button.says("pay"))
        });
        totals.extend(buttons.flat_map(|button| prices_in(&button.text, &[])));
        totals
    }

    /// The button of the card's own form, or else the one nearest to the card. None if it is not
    /// clear which.
    pub fn pay_button(&self) -> Option<Handle> {
        let mut buttons: Vec<_> = self.buttons.iter().collect();
        buttons.retain(|button| {
            button.says(PAYS) || button.says(GOES_ON) || button.sends_card && button.says("")
        });
        let rank = |button: &CheckoutButton| match button.sends_card {
            true => (0, u32::from(!button.says(PAYS))),
            false => (1, button.distance),
        };
        let best = buttons.iter().map(|button| rank(button)).min()?;
        buttons.retain(|button| rank(button) == best);
        buttons
            .iter()
            .all(|button| button.text == buttons[0].text)
            .then_some(buttons[0].handle)
    }

    pub fn offers_to_pay(&self) -> bool {
        self.buttons.iter().any(|button| button.says(STILL_PAYS))
    }

    /// The total, if figures that end in one of `raised` have cents.
    fn total_with(&self, raised: &[String]) -> Option<Total> {
        // The currency and the figure may each have a line of their own.
        let named = TOTALS
            .into_iter()
            .flat_map(|names| (1..=3).map(move |count| self.sums(names, count, raised)));
        let on_buttons = self.buttons.iter().filter(|button| button.says(PAYS));
        let on_buttons = on_buttons
            .flat_map(|button| prices_in(&button.text, raised))
            .collect();
        let mut candidates = named
            .chain([on_buttons])
            .filter(|prices: &Vec<Total>| !prices.is_empty());
        let agreed = |prices: Vec<Total>| {
            prices
                .iter()
                .all(|it| it.figure == prices[0].figure)
                .then(|| prices[0].clone())
        };
        candidates.next().and_then(agreed)
    }

    /// The prices in each run of `count` lines that starts with one of the names.
    fn sums(&self, names: &str, count: usize, raised: &[String]) -> Vec<Total> {
        let named = self
            .lines
            .windows(count)
            .filter(|lines| names_a_sum(&lines[0], names));
        named
            .flat_map(|lines| prices_in(&lines.join(" "), raised))
            .collect()
    }
}

impl CheckoutButton {
    fn says(&self, phrases: &str) -> bool {
        let text = self.text.to_lowercase();
        mentions(&text, phrases) && !mentions(&text, PAYS_ANOTHER_WAY)
    }
}

fn names_a_sum(line: &str, names: &str) -> bool {
    let line = line.to_lowercase();
    line.len() < 100 && mentions(&line, names) && !mentions(&line, PARTIAL_SUMS)
}

/// Apart from those in brackets, such as the tax that is included.
fn prices_in(text: &str, raised: &[String]) -> Vec<Total> {
    let outside: Vec<_> = text.split(['(', ')']).step_by(2).collect();
    let outside = with_points(&outside.join(" "), raised);
    let prices = PRICE.captures_iter(&outside).filter_map(|found| {
        let marks = [found.get(1), found.get(3)]
            .into_iter()
            .flatten()
            .map(|mark| mark.as_str());
        let marks = marks.filter(|mark| {
            !["VAT", "TTC", "IVA", "GST", "TAX", "DUE", "PAY", "BTW"].contains(mark)
        });
        // In "$5 CAD" the code says more than the symbol.
        let mark = marks.max_by_key(|mark| mark.chars().count())?.to_owned();
        Some(Total {
            figure: found
                .get(2)
                .filter(|it| it.len() <= 20)?
                .as_str()
                .to_owned(),
            mark,
        })
    });
    prices.collect()
}

/// Two raised digits straight after a figure are its cents. Gives the digits as the lines have them.
fn digits_with_cents((before, cents): &(String, String)) -> Option<String> {
    let whole = before.rsplit(is_no_digit).next()?;
    let are_cents = !whole.is_empty() && cents.len() == 2 && !cents.contains(is_no_digit);
    are_cents.then(|| format!("{whole}{cents}"))
}

/// Supplies the decimal point that a reader would.
fn with_points(text: &str, raised: &[String]) -> String {
    let mut pointed = String::new();
    for piece in text.split_inclusive(is_no_digit) {
        let figure = piece.trim_end_matches(is_no_digit);
        let end = pointed.len() + figure.len();
        pointed.push_str(piece);
        if raised
            .iter()
            .any(|digits| figure.ends_with(digits.as_str()))
        {
            pointed.insert(end - 2, '.');
        }
    }
    pointed
}

fn is_no_digit(character: char) -> bool {
    !character.is_ascii_digit()
}
