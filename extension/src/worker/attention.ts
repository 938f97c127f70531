// Calls the owner: a count on the toolbar button, and a notification for each new request.
import type { RequestView } from "../types";

export async function callOwner(waiting: RequestView[], arrived: RequestView[]): Promise<void> {
  await chrome.action.setBadgeBackgroundColor({ color: "#b42318" });
  await chrome.action.setBadgeText({ text: waiting.length > 0 ? String(waiting.length) : "" });
  for (const id of Object.keys(await chrome.notifications.getAll())) {
    if (waiting.every((request) => request.id !== id)) void chrome.notifications.clear(id);
  }
  for (const { id, summary } of arrived) {
    void chrome.notifications.create(id, {
      type: "basic",
      iconUrl: "icons/128.png",
      title: "Blindfill",
      message: summary,
    });
  }
}
