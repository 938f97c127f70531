// The requests that one login's secrets may be sent in.
import { useQuery } from "../live";
import { Dialog, Remove, Row, Rows } from "../parts";
import type { LoginView, PinList } from "../types";

export function Pins({ login, close }: { login: LoginView; close: () => void }) {
  const { data, error } = useQuery<PinList>({ type: "listPins", login: login.id });
  return (
    <Dialog title={`Pins of ${login.name}`} close={close}>
      <p class="muted">An agent's browser sends this login's password only in these requests. If you forget them, the next sign-in learns them again.</p>
      <Rows items={data?.pins} error={error} empty="None yet. The next sign-in makes one.">
        {(pin) => <Row title={`The ${pin.secret} goes to ${pin.goesTo}`} detail={pin.values.join("; ")} />}
      </Rows>
      <div class="actions">
        <button type="button" onClick={close}>
          Close
        </button>
        {Boolean(data?.pins.length) && <Remove label="Forget all" request={{ type: "forgetPins", login: login.id }} />}
      </div>
    </Dialog>
  );
}
