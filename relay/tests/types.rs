//! `extension/src/console/types.ts` is generated from the Rust types. `UPDATE_TYPES=1` rewrites it.

use blindfill::api::ConsoleState;
use blindfill::owner::{
    EnrolmentStep, OwnerRequest, Proof, addresses, audit, browsers, integrity, keys, logins,
    overview, pins, proof, rules, transfer, wallet,
};
use extension_core::address::Part;
use reference::Declarations;

#[test]
fn the_console_types_are_current() {
    let requests = Declarations::default()
        .with::<OwnerRequest>()
        .with::<Proof>()
        .with::<EnrolmentStep>();
    // Only the replies that the console reads are listed.
    let all = requests
        .with::<ConsoleState>()
        .with::<Part>()
        .with::<import::ImportReport>()
        .with::<audit::AuditPage>()
        .with::<browsers::BrowserList>()
        .with::<integrity::Verified>()
        .with::<keys::CreatedKey>()
        .with::<keys::KeyList>()
        .with::<logins::LoginPage>()
        .with::<logins::RevealedLogin>()
        .with::<overview::Overview>()
        .with::<pins::PinList>()
        .with::<proof::Invitation>()
        .with::<proof::ProofList>()
        .with::<rules::RuleList>()
        .with::<transfer::Exported>()
        .with::<addresses::ShownAddress>()
        .with::<wallet::Wallet>();
    all.assert_matches(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../extension/src/console/types.ts"
    ));
}
