//! `blindfill rule`.

use clap::Subcommand;
use extension_core::error::Result;
use vault::gate::{Rule, SiteRule};

use crate::cli::client::OwnerClient;
use crate::cli::output::{Column, Printable, table, text};
use crate::owner::rules::{ListRules, SetDefaultRule, SetRule};

const RULES: &[Column<SiteRule>] = &[
    ("SITE", |row| text(&row.site)),
    ("RULE", |row| text(&row.rule)),
    ("DIRECT", |row| text(&row.direct)),
    ("UNSUBMITTED", |row| text(&row.unsubmitted)),
];

#[derive(Subcommand)]
pub enum RuleCommand {
    /// Set a site's rule
    Set {
        /// A host such as example.com or localhost:3000
        site: String,
        rule: Rule,
        /// Allow submit: false at a first sign-in, and where it leaves the real password in the form
        #[arg(long)]
        unsubmitted: bool,
        /// Put the real password in the page, for a site that hashes it or sends it over a WebSocket
        #[arg(long)]
        direct: bool,
    },
    /// Set the rule for sites that have none
    Default { rule: Rule },
    /// List the rules that have been set
    List,
}

pub fn run(owner: &OwnerClient, command: RuleCommand) -> Result<Printable> {
    Ok(match command {
        RuleCommand::Set {
            site,
            rule,
            unsubmitted,
            direct,
        } => {
            let reply = owner.ask(SetRule {
                site,
                rule,
                unsubmitted,
                direct,
            })?;
            let (site, rule) = (text(&reply.saved.site), text(&reply.saved.rule));
            let words = match &reply.overridden_by {
                None => format!("{site}: {rule}."),
                Some(wider) => format!(
                    "{site}: {rule}, but the rule never for {} still covers it.",
                    text(wider)
                ),
            };
            Printable::new(&reply, words)
        }
        RuleCommand::Default { rule } => {
            let reply = owner.ask(SetDefaultRule { rule })?;
            let words = format!("Sites with no rule are at {}.", text(&reply.default));
            Printable::new(&reply, words)
        }
        RuleCommand::List => {
            let reply = owner.ask(ListRules {})?;
            let rules = table(&reply.rules, RULES, "No rules are set.");
            let words = format!("{rules}\nEvery other site is at {}.", text(&reply.default));
            Printable::new(&reply, words)
        }
    })
}
