// A sign-in whose fields and button are each in a closed shadow root, inside an open one.
import { LitElement, html } from "lit";
import { post } from "./post.mjs";

class TextField extends LitElement {
  static shadowRootOptions = { mode: "closed" };
  static properties = { label: {}, type: {}, value: {} };

  render() {
    const keep = (event) => (this.value = event.target.value);
    return html`<label>${this.label} <input type=${this.type} .value=${this.value ?? ""} @input=${keep} /></label>`;
  }
}

class PushButton extends LitElement {
  static shadowRootOptions = { mode: "closed" };

  render() {
    return html`<button><slot></slot></button>`;
  }
}

class SignIn extends LitElement {
  static properties = { done: { state: true } };

  async send() {
    const [username, password] = [...this.renderRoot.querySelectorAll("text-field")].map((field) => field.value);
    await post({ username, password });
    this.done = true;
  }

  render() {
    if (this.done) return html`<h1>Welcome</h1>`;
    return html` <text-field label="Username" type="text"></text-field>
      <text-field label="Password" type="password"></text-field>
      <push-button @click=${this.send}>Sign in</push-button>`;
  }
}

customElements.define("text-field", TextField);
customElements.define("push-button", PushButton);
customElements.define("sign-in", SignIn);
document.querySelector("main").append(new SignIn());
