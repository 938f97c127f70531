export const post = (values) =>
  fetch("/session", { method: "POST", body: new URLSearchParams(values) }).then((response) => response.text());
