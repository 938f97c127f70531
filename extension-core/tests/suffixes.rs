//! The list in `src/uri/suffixes.txt` is the `psl` crate's. After `cargo update psl`, run this with
//! `UPDATE_TYPES=1` to bring it up to date.

#![cfg(test)]

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use extension_core::uri::PageUrl;
use serde_json::Value;

const CREDIT: &str = "// The Public Suffix List, from https://publicsuffix.org/list/, in punycode and sorted. It is under
// the Mozilla Public License 2.0: https://mozilla.org/MPL/2.0/. tests/suffixes.rs writes this file.
";

fn rules() -> Vec<String> {
    let metadata = Command::new(env!("CARGO"))
        .args(["metadata", "--locked", "--format-version=1"])
        .output();
    let metadata: Value = serde_json::from_slice(&metadata.unwrap().stdout).unwrap();
    let psl = metadata["packages"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == "psl")
        .unwrap();
    let list = Path::new(psl["manifest_path"].as_str().unwrap()).with_file_name("data/rules.txt");
    let in_punycode = |rule: &str| {
        let (prefix, name) =
            rule.split_at(rule.len() - rule.trim_start_matches(['!', '*', '.']).len());
        format!("{prefix}{}", url::Host::parse(name).unwrap())
    };
    let mut rules: Vec<_> = fs::read_to_string(list)
        .unwrap()
        .lines()
        .map(in_punycode)
        .collect();
    rules.sort();
    rules
}

#[test]
fn the_list_is_current_and_every_rule_reads_as_psl_reads_it() {
    let (rules, path) = (
        rules(),
        concat!(env!("CARGO_MANIFEST_DIR"), "/src/uri/suffixes.txt"),
    );
    let list = format!("{CREDIT}{}\n", rules.join("\n"));
    if env::var_os("UPDATE_TYPES").is_some() {
        return fs::write(path, list).unwrap();
    }
    assert!(
        fs::read_to_string(path).unwrap() == list,
        "The list is stale. Run this with UPDATE_TYPES=1."
    );
    for rule in rules {
        let name = rule.trim_start_matches('!').replace('*', "any");
        for host in [format!("b.a.{name}"), format!("a.{name}"), name] {
            let url = PageUrl::parse_typed(&host).unwrap();
            assert_eq!(url.registrable_domain(), psl::domain_str(&host), "{host}");
        }
    }
}
