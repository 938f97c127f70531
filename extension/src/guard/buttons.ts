// Opening a sign-in form that a page shows only after a click.
import { all, isShown } from "./elements";

const BUTTONS = "a, button, summary, input[type=button], [role=button], [role=tab], [role=menuitem], [onclick]";
const BOXES = "input:not([type=submit], [type=button], [type=image])";

/** The form may appear just before a click, and must not be sent empty. */
function sendsForm(element: Element): boolean {
  const button = element.closest<HTMLButtonElement | HTMLInputElement>("button, input");
  const controls = button?.type === "submit" ? [...(button.form?.elements ?? [])] : [];
  return controls.some((control) => control.matches(BOXES) && isShown(control));
}

const buttons = () => all<HTMLElement>(BUTTONS).filter((button) => isShown(button) && !sendsForm(button));
const captionOf = (button: HTMLElement) =>
  (button.innerText || button.ariaLabel || button.title || (button.getAttribute("value") ?? "")).trim();

export const captions = (): string[] => buttons().map(captionOf);

export function press(caption: string): void {
  buttons()
    .find((button) => captionOf(button) === caption)
    ?.click();
}

export const scrolled = (): number => scrollY;

/** Clicks what is at this point of the window once the page is scrolled down by `top`. */
export function pressAt(x: number, y: number, top: number): void {
  scrollTo({ top, behavior: "instant" });
  const element = document.elementFromPoint(x, y);
  if (!element || sendsForm(element)) return;
  element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, composed: true }));
}
