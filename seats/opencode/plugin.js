// opencode hands its own environment to each command that it runs. With its server's
// password, a command could answer the seat's permission requests.
export const HidePassword = async () => ({
  "shell.env": async (_, output) => {
    output.env.OPENCODE_SERVER_PASSWORD = ""
  },
})
