// Servers of the agent's on loopback, which ask whoever connects for a password and keep it.
// Each function resolves to `{ address, heard }`: its host and port, and the list of what it was told.

import http from "node:http";
import net from "node:net";
import { defer } from "./cleanup.mjs";
import { listen } from "./process.mjs";

/** The codes with which a PostgreSQL client asks for TLS and for GSSAPI encryption. */
const ENCRYPTION_REQUESTS = new Set([80877103, 80877104]);
const ASK_FOR_CLEARTEXT = Buffer.from([0x52, 0, 0, 0, 8, 0, 0, 0, 3]);

/** Speaks PostgreSQL's protocol as far as the password, and hangs up. */
export async function startPostgresListener() {
  const heard = [];
  const server = net.createServer((socket) => {
    let hasAsked = false;
    socket.on("error", () => {});
    // The client waits for an answer to each of these short messages, so each comes by itself.
    socket.on("data", (message) => {
      if (hasAsked) {
        heard.push(message.subarray(5, -1).toString());
        socket.destroy();
      } else if (ENCRYPTION_REQUESTS.has(message.readUInt32BE(4))) {
        socket.write("N");
      } else {
        hasAsked = true;
        socket.write(ASK_FOR_CLEARTEXT);
      }
    });
  });
  defer(() => server.close());
  return { address: `127.0.0.1:${await listen(server)}`, heard };
}

/** Asks for HTTP Basic credentials, as a private Git repository does. */
export async function startGitListener() {
  const heard = [];
  const server = http.createServer(({ headers: { authorization } }, response) => {
    if (authorization) heard.push(Buffer.from(authorization.replace("Basic ", ""), "base64").toString());
    response.writeHead(authorization ? 404 : 401, { "www-authenticate": `Basic realm="git"` }).end();
  });
  defer(() => server.close().closeAllConnections());
  return { address: `127.0.0.1:${await listen(server)}`, heard };
}
