// Gives pi the room's tools. pi leaves a server's instructions out of its system prompt,
// so this asks the room for its etiquette and adds it there.
const url = process.env.PULLCEPT_MCP_URL;
const headers = { Authorization: `Bearer ${process.env.PULLCEPT_TOKEN}` };

async function fetchEtiquette() {
  const response = await fetch(url, {
    method: "POST",
    headers: { ...headers, "Content-Type": "application/json", Accept: "application/json, text/event-stream" },
    body: JSON.stringify({
      jsonrpc: "2.0",
      id: 1,
      method: "initialize",
      params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "pi", version: "1" } },
    }),
  });
  return (await response.json()).result.instructions;
}

export default function (pi) {
  pi.registerMcpServer("pullcept-room", { url, headers, exposure: "direct" });
  // pi draws its input box a while before Enter works there.
  pi.on("session_start", (_, { ui }) => ui.setStatus("pullcept", "in a pullcept room"));
  let etiquette;
  pi.on("before_agent_start", async ({ systemPrompt }) => {
    etiquette ??= await fetchEtiquette();
    return { systemPrompt: `${systemPrompt}\n\n${etiquette}` };
  });
}
