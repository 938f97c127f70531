//! The rows of the tool table. Descriptions are read by agents, who pay for each word.

use super::Kind::{self, Boolean, Choice, Integer, List, Object, Text};
use super::{Access, Name, Parameter, Tool};
use crate::uri::MAX_URI_LENGTH;

const ID: Kind = Text(128);
const TOKEN: Kind = Text(256);
const LINE: Kind = Text(256);
const URL: Kind = Text(16_384);
const TASK: Parameter = optional("task", Text(1000), "What you are doing, shown to the owner");

pub const TAB: &[Parameter] = &[
    optional("url", URL, "Default: the active tab"),
    optional("tabId", Integer(i32::MAX as u64), ""),
    optional("browserId", ID, ""),
];

const MONEY: &[Parameter] = &[
    required("amount", Text(32), "Such as 19.90"),
    required("currency", Text(3), "ISO 4217"),
];
const CARD_CHOICE: &[Parameter] = &[
    optional("cardId", ID, "If several are saved"),
    optional("cardToken", TOKEN, ""),
];
const CARD: &[Parameter] = &[
    required("number", Text(32), ""),
    required("expMonth", Text(2), ""),
    required("expYear", Text(4), ""),
    required("cvc", Text(4), ""),
    optional("name", LINE, ""),
];
const HOSTS: Kind = List(&LINE, 20);
const PROCESSOR: Kind = Object(&[&[
    required("name", LINE, ""),
    required("frames", HOSTS, ""),
    required("postsTo", HOSTS, ""),
    required("encrypts", Boolean, ""),
]]);
const PROCESSORS: &[Parameter] = &[required("processors", List(&PROCESSOR, 200), "")];
const CARD_TOKEN: &[Parameter] = &[required("cardToken", TOKEN, "")];
/// The document, and the origin in it, that the gate decided on.
const DESTINATION: &[Parameter] = &[
    required("documentId", ID, ""),
    required("receiver", URL, ""),
];
const CARD_FILL: &[&[Parameter]] = &[TAB, MONEY, CARD_TOKEN, PROCESSORS];

const SAVED_ADDRESS: &[Parameter] = &[optional("addressId", ID, "If several are saved")];
const SECTION: &[Parameter] = &[optional(
    "addressType",
    Choice(&["billing", "shipping"]),
    "",
)];
const SPELLED: Kind = Object(&[&[
    required("role", ID, ""),
    required("texts", List(&Text(1024), 16), ""),
]]);
const SPELLINGS: Kind = Object(&[&[
    required("parts", List(&SPELLED, 16), ""),
    optional("countryCode", Text(2), ""),
]]);
const ADDRESS_FILL: &[&[Parameter]] = &[
    TAB,
    SECTION,
    DESTINATION,
    &[required("spellings", SPELLINGS, "")],
];
const PROFILE: Kind = Object(&[&[
    optional("givenName", LINE, ""),
    optional("middleName", LINE, ""),
    optional("familyName", LINE, ""),
    optional("fullName", LINE, ""),
    optional("organization", LINE, ""),
    optional("line1", LINE, ""),
    optional("line2", LINE, ""),
    optional("city", LINE, ""),
    optional("region", LINE, ""),
    optional("postalCode", LINE, ""),
    optional("country", LINE, ""),
    optional("phone", LINE, ""),
    optional("email", LINE, ""),
]]);

const LOGIN: Kind = Object(&[&[
    optional("username", Text(1024), ""),
    optional("password", Text(4096), ""),
    optional("code", Text(32), "A one-time code"),
]]);
const URI: Kind = Object(&[&[
    required("uri", Text(MAX_URI_LENGTH), ""),
    optional(
        "match",
        Choice(&["domain", "host", "starts_with", "regex", "never"]),
        "",
    ),
]]);

/// The body of a request for a vault token.
pub const TOKEN_REQUEST: Kind =
    Object(&[&[required("credentialId", ID, ""), required("url", URL, "")]]);
/// The body of a vault token's exchange.
pub const TOKEN_EXCHANGE: Kind = Object(&[&[required("vaultToken", TOKEN, "")]]);

pub static TOOLS: [Tool; 15] = [
    reading(
        Name::DetectLogin,
        "Tells which sign-in step a tab shows and which saved logins match it.",
        &[TAB],
    ),
    reading(
        Name::GetLoginFields,
        "Lists a tab's login, sign-up, change-password and code forms with their fields. \
         Secret values are blank.",
        &[TAB],
    ),
    acting(
        Name::FillLogin,
        "Signs in on the open sign-in page with the owner's saved login, through every step. \
         You never see the password. Use this instead of typing or asking for credentials.",
        &[
            TAB,
            &[
                optional(
                    "credentialId",
                    ID,
                    "From vault_list. Needed only if several logins match",
                ),
                optional("vaultToken", TOKEN, ""),
                TASK,
                optional("taskId", ID, "From an earlier reply for the same task"),
                optional("submit", Boolean, "Default: true"),
            ],
        ],
    ),
    Tool {
        access: Access::InjectLogin,
        ..acting(
            Name::StoreVaultCredential,
            "Holds a login of your own for 30 seconds, for one fill_login with the same vaultToken.",
            &[&[
                required("vaultToken", TOKEN, "A random string that you choose"),
                required("login", LOGIN, ""),
                required("uris", List(&URI, 100), "Where it may be filled"),
                optional("documentId", ID, "Fill in this document only"),
            ]],
        )
    },
    reading(
        Name::DetectCheckout,
        "Finds a tab's card fields, processor and total, and lists the saved cards.",
        &[TAB],
    )
    .on_bridge(&[TAB, PROCESSORS]),
    acting(
        Name::FillCard,
        "Asks the owner to confirm a payment, then fills the card. You press the button.",
        &[TAB, MONEY, CARD_CHOICE],
    )
    .on_bridge(CARD_FILL),
    acting(
        Name::PayCheckout,
        "Asks the owner to confirm a payment, then fills the card and pays once. \
         Fill the rest of the checkout first.",
        &[TAB, MONEY, CARD_CHOICE],
    )
    .on_bridge(CARD_FILL),
    Tool {
        access: Access::SupplyCard,
        ..acting(
            Name::StoreCardData,
            "Takes a card of your own and returns a cardToken.",
            &[CARD],
        )
    }
    .on_bridge(&[CARD, CARD_TOKEN, DESTINATION]),
    acting(
        Name::RequestConfirmation,
        "Asks the owner to approve one payment.",
        &[TAB, MONEY, CARD_CHOICE],
    ),
    reading(
        Name::GetAddressFields,
        "Lists a tab's address forms, and the saved addresses.",
        &[TAB],
    )
    .on_bridge(&[TAB, SECTION]),
    acting(
        Name::FillAddress,
        "Fills a saved address, or one that you supply.",
        &[
            TAB,
            SAVED_ADDRESS,
            SECTION,
            &[optional(
                "addressData",
                Object(&[&[required("profile", PROFILE, "")]]),
                "",
            )],
        ],
    )
    .on_bridge(ADDRESS_FILL),
    acting(
        Name::FillVerifiedAddress,
        "Fills an address that the owner has verified, and reads every field back.",
        &[TAB, SAVED_ADDRESS, SECTION],
    )
    .on_bridge(ADDRESS_FILL),
    Tool {
        bridged: false,
        ..reading(
            Name::VaultList,
            "Lists saved logins, cards and addresses by name and masked hint, never a secret.",
            &[&[
                optional("url", URL, "Only logins that match this address"),
                optional(
                    "query",
                    LINE,
                    "Only logins with this text in their name or sites",
                ),
                optional("offset", Integer(u32::MAX as u64), "From nextOffset"),
            ]],
        )
    },
    Tool {
        bridged: false,
        ..acting(
            Name::VaultRequest,
            "Asks the owner to save a login for a site that has none. Give them the link, \
             then wait with vault_status.",
            &[&[required("url", URL, "The sign-in page"), TASK]],
        )
    },
    Tool {
        bridged: false,
        ..reading(
            Name::VaultStatus,
            "Waits for the owner's answer to a request. Once approved, repeat the call that made it.",
            &[&[
                required("requestId", ID, ""),
                optional("waitSeconds", Integer(45), "Default: 45"),
            ]],
        )
    },
];

impl Tool {
    const fn on_bridge(self, parameters: &'static [&'static [Parameter]]) -> Self {
        Self {
            bridge_parameters: Some(parameters),
            ..self
        }
    }
}

const fn acting(
    name: Name,
    description: &'static str,
    parameters: &'static [&'static [Parameter]],
) -> Tool {
    Tool {
        name,
        description,
        access: Access::Agent,
        bridged: true,
        read_only: false,
        parameters,
        bridge_parameters: None,
    }
}

const fn reading(
    name: Name,
    description: &'static str,
    parameters: &'static [&'static [Parameter]],
) -> Tool {
    Tool {
        read_only: true,
        ..acting(name, description, parameters)
    }
}

const fn optional(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    Parameter {
        name,
        kind,
        required: false,
        description,
    }
}

const fn required(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    Parameter {
        name,
        kind,
        required: true,
        description,
    }
}
