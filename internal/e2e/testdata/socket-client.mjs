// A client of the room socket that uses only Node's own WebSocket.
// Arguments: the socket's URL, a token and a topic's id.
import assert from "node:assert/strict";

const [url, token, room] = process.argv.slice(2);

function connect(headers) {
  const socket = new WebSocket(url, { headers });
  const frames = [];
  let wake = () => {};
  const arrive = (frame) => { frames.push(frame); wake(); };
  socket.onmessage = (event) => arrive(JSON.parse(event.data));
  socket.onclose = (event) => arrive({ type: "closed", code: event.code });
  const client = {
    send: (frame) => socket.send(typeof frame === "string" ? frame : JSON.stringify(frame)),
    close: () => socket.close(),
    async next() {
      while (frames.length === 0) await new Promise((resolve) => (wake = resolve));
      return frames.shift();
    },
    ask: (frame) => (client.send(frame), client.next()),
  };
  return new Promise((resolve, reject) => {
    socket.onopen = () => resolve(client);
    socket.onerror = () => reject(new Error("refused"));
  });
}

const Authorization = `Bearer ${token}`;
await assert.rejects(connect({}));
await assert.rejects(connect({ Authorization: "Bearer wrong" }));
await assert.rejects(connect({ Authorization, Origin: "http://page.test" }));

// As the desktop app's client talks: no answer to hello, and no pushes.
const old = await connect({ Authorization });
old.send({ type: "hello", protocol: 10, name: "Root", room, hue: 400, role: "admin" });
assert.deepEqual(
  await old.ask({ type: "post", message_id: "n-1", content: "こんにちは", to: [" Lin ", "Lin"], ts: "2026-03-01T00:30:05.120Z" }),
  { type: "post_result", message_id: "n-1", delivered: true, missed: [] },
);
assert.equal((await old.ask("{")).type, "error");

let follower = await connect({ Authorization });
assert.equal((await follower.ask({ type: "hello", protocol: 11, room, after: "" })).name, "bot");
assert.equal((await follower.next()).type, "subscribed");
assert.equal((await follower.next()).content, "from the owner");
assert.equal((await follower.next()).message_id, "n-1");
const warned = await follower.ask({ type: "post", message_id: "n-2", content: "second", to: ["Lin"], last_seen: "n-1", warn: true });
assert.deepEqual([warned.delivered, warned.warnings.length], [true, 1]);
follower.close();

const refused = await old.ask({ type: "post", message_id: "n-3", content: "third", last_seen: "n-1" });
assert.deepEqual([refused.delivered, refused.error, refused.missed.map((post) => post.message_id)], [false, undefined, ["n-2"]]);
for (const attempt of ["first", "repeated"]) {
  assert.ok((await old.ask({ type: "post", message_id: "n-3", content: "third", last_seen: "n-2" })).delivered, attempt);
}
const history = await old.ask({ type: "history", request_id: "h", limit: 2, before: "n-3" });
assert.deepEqual([history.has_more, history.posts.map((post) => post.message_id)], [true, ["n-1", "n-2"]]);
assert.deepEqual([history.posts[0].speaker, history.posts[0].role, history.posts[0].to], ["bot", "unknown", ["Lin"]]);
assert.ok((await old.ask({ type: "session_list", request_id: "s" })).error);

follower = await connect({ Authorization });
assert.equal((await follower.ask({ type: "hello", protocol: 10, room, after: "n-2" })).after, "n-2");
assert.equal((await follower.next()).message_id, "n-3");
assert.ok((await follower.ask({ type: "post", content: "revoke me", last_seen: "n-3" })).delivered);
assert.deepEqual(await follower.next(), { type: "closed", code: 1008 });
await assert.rejects(connect({ Authorization }));
process.exit(0);
