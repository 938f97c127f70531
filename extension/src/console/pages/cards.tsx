// Cards, their policies, and the processors that may receive them.
import { useState } from "preact/hooks";
import { Check, type Entries, Field, Form, useAction } from "../../ui/controls";
import { act, wallet } from "../api";
import { useQuery } from "../live";
import { Add, Confirm, Dialog, Page, Remove, Row, Rows } from "../parts";
import type { CardView, Wallet } from "../types";

interface Closable {
  close: () => void;
}

export function Cards() {
  const { data, error } = useQuery<Wallet>(wallet({ type: "list" }));
  const [open, setOpen] = useState<CardView | "card" | "processor">();
  const close = () => setOpen(undefined);
  const add = <Add label="Add a card" open={() => setOpen("card")} />;
  return (
    <Page title="Cards" action={add} about="An agent sees a card’s label, brand and last four digits. You confirm each payment unless its policy allows it.">
      <Rows items={data?.cards} error={error} empty="No card is saved yet.">
        {(card) => <CardRow key={card.id} card={card} editPolicy={() => setOpen(card)} />}
      </Rows>
      <section class="stack">
        <h2>Processors</h2>
        <p class="muted">A card goes only to the merchant’s own page, or to one of these inside it.</p>
        <Rows items={data?.processors} empty="None.">
          {({ id, name, frames }) => (
            <Row key={id ?? name} title={name} detail={frames.join(", ")}>
              {id && <Remove label="Remove" request={wallet({ type: "removeProcessor", processor: id })} />}
            </Row>
          )}
        </Rows>
        <div class="actions">
          <button type="button" onClick={() => setOpen("processor")}>
            Add a processor
          </button>
        </div>
      </section>
      {open === "card" && <CardForm close={close} />}
      {open === "processor" && <ProcessorForm close={close} />}
      {typeof open === "object" && <PolicyForm card={open} close={close} />}
    </Page>
  );
}

function CardRow({ card, editPolicy }: { card: CardView; editPolicy: () => void }) {
  const title = (
    <>
      {card.label}
      {card.expired && <span class="tag bad">Expired</span>}
    </>
  );
  return (
    <Row title={title} detail={`${card.brand} ending in ${card.lastFour} · ${card.expires} · ${card.policy}`}>
      <button type="button" onClick={editPolicy}>
        Policy
      </button>
      <Remove label="Delete" request={wallet({ type: "removeCard", card: card.id })} question={`Delete ${card.label} for good?`} />
    </Row>
  );
}

function CardForm({ close }: Closable) {
  const submit = ({ text }: Entries) => {
    const card = { label: text("label"), name: text("name"), number: text("number"), expMonth: text("month"), expYear: text("year"), cvc: text("cvc") };
    return act(wallet({ type: "addCard", card })).then(close);
  };
  return (
    <Dialog title="Add a card" close={close}>
      <Form action={useAction()} submit={submit}>
        <Field label="Card number" name="number" inputMode="numeric" required />
        <div class="split">
          <Field label="Expiry month" name="month" inputMode="numeric" placeholder="MM" required />
          <Field label="Expiry year" name="year" inputMode="numeric" placeholder="YY" required />
        </div>
        <Field label="CVC" name="cvc" inputMode="numeric" required />
        <Field label="Name on the card" name="name" />
        <Field label="Label" name="label" hint="Optional. What you and agents call it." />
        <Confirm label="Save" close={close} />
      </Form>
    </Dialog>
  );
}

function PolicyForm({ card, close }: Closable & { card: CardView }) {
  const submit = ({ text }: Entries) => {
    const merchants = words(text("merchants"));
    const limits = { currency: text("currency"), perPayment: text("perPayment"), perDay: text("perDay") };
    return act(wallet({ type: "setPolicy", card: card.id, allowance: merchants.length > 0 ? { merchants, ...limits } : null })).then(close);
  };
  const { merchants = [], currency = "", perPayment = "", perDay = "" } = card.allowance ?? {};
  return (
    <Dialog title={`Policy for ${card.label}`} close={close}>
      <Form action={useAction()} submit={submit}>
        <Field label="Merchants paid without asking" name="merchants" defaultValue={merchants.join(", ")} placeholder="shop.example" hint="Leave it empty to confirm every payment." />
        <Field label="Limit per payment" name="perPayment" inputMode="decimal" defaultValue={perPayment} />
        <Field label="Limit per day" name="perDay" inputMode="decimal" defaultValue={perDay} hint="In any 24 hours." />
        <Field label="Currency" name="currency" defaultValue={currency} placeholder="EUR" maxLength={3} />
        <Confirm label="Save" close={close} />
      </Form>
    </Dialog>
  );
}

function ProcessorForm({ close }: Closable) {
  const submit = ({ text, has }: Entries) => {
    const processor = { name: text("name"), frames: words(text("frames")), postsTo: words(text("postsTo")), encrypts: has("encrypts") };
    return act(wallet({ type: "addProcessor", processor })).then(close);
  };
  return (
    <Dialog title="Add a processor" close={close}>
      <Form action={useAction()} submit={submit}>
        <p class="note">These hosts will receive whole card numbers. Take them from the processor’s own documentation, not from an agent.</p>
        <Field label="Name" name="name" required />
        <Field label="Hosts of its card frames" name="frames" placeholder="pay.example" required />
        <Field label="Other hosts that they send the card to" name="postsTo" placeholder="api.pay.example" />
        <Check label="It encrypts the card in its frames" name="encrypts" />
        <Confirm label="Save" close={close} />
      </Form>
    </Dialog>
  );
}

function words(text: string): string[] {
  return text.split(/[\s,;]+/).filter(Boolean);
}
