//! An address fill in the extension. The country goes first, because the form may change with it.

use super::entries::Lists;
use super::io::Treatment;
use super::pay::by_role;
use super::routine::Worker;
use crate::Millis;
use crate::address::{self, AddressCall, AddressForms, AddressFormsCall, AddressReport};
use crate::entry::{self, Entry, List};
use crate::error::Result;
use crate::field::{Field, Role};
use crate::page::Page;
use crate::plan::{self, Failure};

const LOOK_EVERY_MS: u32 = 50;
/// How long a region list may take to follow the country.
const RELOAD_WITHIN: Millis = 2_000;
/// The same, for a list that has the region's name already and so is unlikely to change.
const KEPT_AFTER: Millis = 300;

pub async fn list(worker: Worker, call: AddressFormsCall) -> Result<AddressForms> {
    let page = worker.page(&call.tab).await?;
    let listing = worker.listing(&page, address::is_address_form).await?;
    Ok(AddressForms {
        listing,
        target: address::target(&page, call.address_type),
    })
}

/// With `verify`, every field is read again once the page has had time to react to all of them.
pub async fn fill(worker: Worker, call: AddressCall, verify: bool) -> Result<AddressReport> {
    let mut page = worker.page(&call.tab).await?;
    let mut fill = Fill {
        worker,
        call,
        written: Vec::new(),
        failures: Vec::new(),
    };

    let found = fill.fields(&page)?;
    let fields: Vec<_> = found.iter().collect();
    let mut lists = fill.lists(&fields).await;
    fill.call.spellings.add_country_names(&lists.country_names);
    let region_before = region_list(&fields, &lists).cloned();
    let is_country_list = |field: &&Field| field.role == Role::Country && entry::is_list(field);
    let (mut has_changed, mut has_dial_list) = (false, false);
    for country in fields.iter().copied().filter(is_country_list) {
        let list = lists.of(country);
        let already = fill.written.len();
        fill.write(&[country], &lists, &fields).await;
        let chosen = fill
            .written
            .get(already)
            .map(|entry| entry.values[0].expose());
        has_dial_list |= address::is_dial_list(list);
        has_changed |=
            !address::is_dial_list(list) && chosen.is_some() && chosen != list.chosen.as_deref();
    }
    if has_dial_list {
        fill.call.spellings.drop_calling_code();
    }
    if has_changed {
        (page, lists) = fill.after_country(page.tab_id, region_before).await?;
    }
    let found = fill.fields(&page)?;
    let fields: Vec<_> = found.iter().collect();
    let rest: Vec<_> = fields
        .iter()
        .copied()
        .filter(|field| !is_country_list(field))
        .collect();
    fill.write(&rest, &lists, &fields).await;
    if verify {
        let written = vec![(fill.call.document_id.clone(), fill.written.clone())];
        let failures = fill.worker.enter(written, Treatment::Check).await;
        fill.note(failures);
    }
    let mut filled_fields: Vec<_> = fill.written.iter().map(|entry| entry.role).collect();
    filled_fields.dedup();
    fill.failures.dedup();
    Ok(AddressReport {
        filled_fields,
        failed_fields: fill.failures,
    })
}

struct Fill {
    worker: Worker,
    call: AddressCall,
    written: Vec<Entry>,
    failures: Vec<Failure>,
}

impl Fill {
    /// Only in the document, and at the origin, that the gate decided on.
    fn fields(&self, page: &Page) -> Result<Vec<Field>> {
        let frame = page.frame(&self.call.document_id);
        let frame = frame.filter(|frame| {
            frame
                .url
                .as_ref()
                .is_some_and(|url| url.origin() == self.call.receiver)
        });
        let fields = frame.map(|frame| address::fields_to_fill(frame, self.call.address_type));
        fields
            .filter(|fields| !fields.is_empty())
            .ok_or_else(plan::changed)
    }

    async fn lists(&self, fields: &[&Field]) -> Lists {
        let country = self.call.spellings.country_code.as_deref();
        self.worker
            .lists(&self.call.document_id, fields, country)
            .await
    }

    async fn write(&mut self, fields: &[&Field], lists: &Lists, form: &[&Field]) {
        let mut entries = Vec::new();
        for fields in by_role(fields) {
            for planned in self
                .call
                .spellings
                .entries(&fields, lists.of(fields[0]), form)
            {
                match planned {
                    Ok(more) => entries.extend(more),
                    Err(failure) => self.failures.push(failure),
                }
            }
        }
        self.written.extend(entries.iter().cloned());
        let failures = self
            .worker
            .enter(
                vec![(self.call.document_id.clone(), entries)],
                Treatment::Leave,
            )
            .await;
        self.note(failures);
    }

    fn note(&mut self, failures: Vec<Failure>) {
        self.written
            .retain(|entry| failures.iter().all(|failure| failure.role != entry.role));
        self.failures.extend(failures);
    }

    /// Waits for the form to follow the country. The old country's list may hold the same code for
    /// another region, so it is not chosen from while a new one may be on its way.
    async fn after_country(&self, tab_id: u32, before: Option<List>) -> Result<(Page, Lists)> {
        let started = self.worker.now();
        let regions = self.call.spellings.texts(Role::Region);
        let mut names = regions.to_vec();
        names.retain(|text| text.expose().chars().count() > 3 && !text.expose().contains('-'));
        loop {
            let (page, _) = self
                .worker
                .watch(tab_id, &self.call.document_id, LOOK_EVERY_MS)
                .await?;
            let waited = (self.worker.now() - started).abs();
            let Ok(found) = self.fields(&page) else {
                if waited < RELOAD_WITHIN {
                    continue;
                } else {
                    return Err(plan::changed());
                }
            };
            let fields: Vec<_> = found.iter().collect();
            let lists = self.lists(&fields).await;
            let is_ready = match region_list(&fields, &lists) {
                _ if regions.is_empty() => true,
                None => before.is_none() || fields.iter().any(|field| field.role == Role::Region),
                Some(list)
                    if before
                        .as_ref()
                        .is_some_and(|old| old.options == list.options) =>
                {
                    waited >= KEPT_AFTER && list.find(&names).is_some()
                }
                Some(list) => list.find(regions).is_some(),
            };
            if is_ready || waited >= RELOAD_WITHIN {
                return Ok((page, lists));
            }
        }
    }
}

fn region_list<'a>(fields: &[&Field], lists: &'a Lists) -> Option<&'a List> {
    let region = fields
        .iter()
        .find(|field| field.role == Role::Region && entry::is_list(field));
    region.map(|field| lists.of(field))
}
