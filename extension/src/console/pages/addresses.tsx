// Saved addresses. Their parts come to the page only on the owner's proof.
import { useState } from "preact/hooks";
import { type Entries, Field, Form, Problem, useAction } from "../../ui/controls";
import { act, wallet } from "../api";
import { useQuery } from "../live";
import { Add, Confirm, Dialog, Page, Remove, Row, Rows } from "../parts";
import type { AddressView, Part, ShownAddress, Wallet } from "../types";

type Profile = ShownAddress["profile"];

interface Opened {
  address?: AddressView;
  profile: Profile;
  isVerifying?: boolean;
}

const PARTS: Record<Part, string> = {
  givenName: "Given name",
  middleName: "Middle name",
  familyName: "Family name",
  fullName: "Full name, if it is not those in order",
  organization: "Organization",
  line1: "Street and number",
  line2: "Flat or unit",
  city: "City",
  region: "State or region",
  postalCode: "Postal code",
  country: "Country",
  phone: "Phone",
  email: "Email",
};
const ORDER = Object.keys(PARTS) as Part[];

export function Addresses() {
  const { data, error } = useQuery<Wallet>(wallet({ type: "list" }));
  const action = useAction();
  const [opened, setOpened] = useState<Opened>();
  const close = () => setOpened(undefined);
  const open = (address: AddressView, isVerifying: boolean) =>
    action.run(async () => {
      const { profile } = await act<ShownAddress>(wallet({ type: "showAddress", address: address.id }));
      setOpened({ address, profile, isVerifying });
    });
  const add = <Add label="Add an address" open={() => setOpened({ profile: {} })} />;
  return (
    <Page title="Addresses" action={add} about="An agent sees an address’s name, and asks before it fills one on a new site.">
      <Rows items={data?.addresses} error={error} empty="No address is saved yet.">
        {(address) => (
          <Row key={address.id} title={address.name} detail={address.verified ? "Verified" : "Not verified"}>
            <button type="button" onClick={() => open(address, false)}>
              Edit
            </button>
            {!address.verified && (
              <button type="button" onClick={() => open(address, true)}>
                Verify
              </button>
            )}
            <Remove label="Delete" request={wallet({ type: "removeAddress", address: address.id })} question={`Delete ${address.name} for good?`} />
          </Row>
        )}
      </Rows>
      <Problem text={action.error} />
      {opened?.address && opened.isVerifying && <Verification address={opened.address} profile={opened.profile} close={close} />}
      {opened && !opened.isVerifying && <AddressForm {...opened} close={close} />}
    </Page>
  );
}

function AddressForm({ address, profile, close }: Opened & { close: () => void }) {
  const submit = ({ text }: Entries) => {
    const changes = Object.fromEntries(ORDER.map((part) => [part, text(part)]));
    return act(wallet({ type: "saveAddress", address: address?.id ?? null, name: text("name"), changes })).then(close);
  };
  return (
    <Dialog title={address ? "Edit address" : "Add an address"} close={close}>
      <Form action={useAction()} submit={submit}>
        <Field label="Name" name="name" defaultValue={address?.name ?? ""} placeholder="Home" required />
        {ORDER.map((part) => (
          <Field key={part} label={PARTS[part]} name={part} defaultValue={profile[part] ?? ""} />
        ))}
        <Confirm label="Save" close={close} />
      </Form>
    </Dialog>
  );
}

function Verification({ address, profile, close }: { address: AddressView; profile: Profile; close: () => void }) {
  const submit = () => act(wallet({ type: "verifyAddress", address: address.id })).then(close);
  return (
    <Dialog title={`Is ${address.name} right?`} close={close}>
      <Form action={useAction()} submit={submit}>
        <dl class="facts">{ORDER.flatMap((part) => (profile[part] ? [<dt key={part}>{PARTS[part]}</dt>, <dd key={`${part}=`}>{profile[part]}</dd>] : []))}</dl>
        <Confirm label="Mark as verified" close={close} />
      </Form>
    </Dialog>
  );
}
