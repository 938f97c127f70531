// A sign-in in three steps on one URL. What is posted comes from React's state, not from the fields.
import { useRef, useState } from "react";
import { createRoot } from "react-dom/client";
import { post } from "./post.mjs";

const LENGTH = 6;

function Step({ name, label, next, ...input }) {
  const [value, setValue] = useState("");
  const [touched, setTouched] = useState(false);
  const send = (event) => {
    event.preventDefault();
    void post({ [name]: value }).then(next);
  };
  return (
    <form onSubmit={send}>
      <h1>Sign in</h1>
      <label>
        {label}{" "}
        <input
          {...input}
          value={value}
          onChange={(event) => setValue(event.target.value)}
          onBlur={() => setTouched(true)}
        />
      </label>
      <button disabled={!value || !touched}>Continue</button>
    </form>
  );
}

/** Each box opens when the one before is full, and the last one sends the code. */
function Boxes({ next }) {
  const [digits, setDigits] = useState("");
  const row = useRef(null);
  const type = (event) => {
    const typed = digits + event.target.value;
    setDigits(typed);
    if (typed.length === LENGTH) void post({ code: typed }).then(next);
    else row.current.children[typed.length].focus();
  };
  return (
    <form>
      <h1>Enter the code from your authenticator app</h1>
      <div ref={row}>
        {Array.from({ length: LENGTH }, (_, at) => (
          <input
            key={at}
            size={1}
            maxLength={1}
            disabled={at > digits.length}
            value={digits[at] ?? ""}
            onChange={type}
          />
        ))}
      </div>
    </form>
  );
}

function App() {
  const [step, setStep] = useState(0);
  const next = () => setStep(step + 1);
  return [
    <Step key="username" name="username" label="Username" autoComplete="username" next={next} />,
    <Step key="password" name="password" label="Password" type="password" next={next} />,
    <Boxes key="code" next={next} />,
    <h1 key="done">Welcome</h1>,
  ][step];
}

createRoot(document.querySelector("main")).render(<App />);
