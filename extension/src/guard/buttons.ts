// Opening a sign-in form that a page shows only after a click.
import { all, isShown } from "./elements";

const BUTTONS = "a, button, summary, input[type=button], [role=button], [role=tab], [role=menuitem], [onclick]";

const buttons = () => all<HTMLElement>(BUTTONS).filter(isShown);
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
  document
    .elementFromPoint(x, y)
    ?.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true, composed: true }));
}
