// The list of logins.
import { useEffect, useState } from "preact/hooks";
import { Problem, useAction } from "../../ui/controls";
import { act, addressOf } from "../api";
import { useQuery } from "../live";
import { Add, Copyable, Dialog, Page, Remove, Row, Rows, Search } from "../parts";
import type { LoginPage, LoginView, RevealedLogin } from "../types";
import { LoginForm } from "./login-form";
import { Pins } from "./pins";

const PAGE_SIZE = 50;

export function Logins() {
  const [{ query, offset }, setPlace] = useState({ query: "", offset: 0 });
  const { data, error } = useQuery<LoginPage>({ type: "listLogins", query, offset, limit: PAGE_SIZE });
  const [editing, setEditing] = useState<LoginView | "new">();
  const close = () => setEditing(undefined);
  useEffect(() => {
    // A paused login's edit link ends in its id.
    const id = location.hash.slice(1);
    if (!id) return;
    history.replaceState(null, "", addressOf(location.pathname));
    void act<LoginPage>({ type: "listLogins", query: id, offset: 0, limit: 1 }).then(({ logins }) => setEditing(logins[0]));
  }, []);
  const add = <Add label="Add a login" open={() => setEditing("new")} />;
  return (
    <Page title="Logins" action={add}>
      <Search label="Search logins" change={(text) => setPlace({ query: text, offset: 0 })} />
      <Rows items={data?.logins} error={error} empty={query ? "No login matches." : "No login is saved yet."}>
        {(login) => <LoginRow key={login.id} login={login} edit={() => setEditing(login)} />}
      </Rows>
      {data && (data.total > PAGE_SIZE || offset > 0) && (
        <div class="actions">
          <button type="button" disabled={offset === 0} onClick={() => setPlace({ query, offset: offset - PAGE_SIZE })}>
            Previous
          </button>
          <button type="button" disabled={offset + PAGE_SIZE >= data.total} onClick={() => setPlace({ query, offset: offset + PAGE_SIZE })}>
            Next
          </button>
          <span class="muted">
            {offset + 1} to {offset + data.logins.length} of {data.total.toLocaleString()}
          </span>
        </div>
      )}
      {editing && (
        <Dialog title={editing === "new" ? "Add a login" : "Edit login"} close={close}>
          <LoginForm login={editing === "new" ? undefined : editing} close={close} />
        </Dialog>
      )}
    </Page>
  );
}

function LoginRow({ login, edit }: { login: LoginView; edit: () => void }) {
  const action = useAction();
  const [password, setPassword] = useState<string>();
  const [showsPins, setShowsPins] = useState(false);
  const reveal = async () => setPassword((await act<RevealedLogin>({ type: "revealLogin", login: login.id })).password ?? "");
  const title = (
    <>
      {login.name}
      {login.hasTotp && <span class="tag">TOTP</span>}
      {login.paused && <span class="tag bad">Paused: refused twice</span>}
    </>
  );
  const detail = [login.username ?? login.email, ...login.uris.slice(0, 3).map(({ uri }) => uri)].filter(Boolean).join(" · ");
  return (
    <Row title={title} detail={detail}>
      <button type="button" onClick={edit}>
        Edit
      </button>
      {login.hasPassword && (
        <button type="button" onClick={() => action.run(reveal)}>
          Reveal
        </button>
      )}
      <button type="button" onClick={() => setShowsPins(true)}>
        Pins
      </button>
      <Remove label="Delete" request={{ type: "removeLogin", login: login.id }} question={`Delete ${login.name} for good?`} />
      <Problem text={action.error} />
      {showsPins && <Pins login={login} close={() => setShowsPins(false)} />}
      {password !== undefined && (
        <Dialog title={`Password for ${login.name}`} close={() => setPassword(undefined)}>
          <Copyable label="Password" text={password} />
          <button type="button" onClick={() => setPassword(undefined)}>
            Hide
          </button>
        </Dialog>
      )}
    </Row>
  );
}
