mod accounts;
mod buttons;
mod contacts;
mod languages;
mod lookalikes;
mod properties;
mod sketch;
mod status;
