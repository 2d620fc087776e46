// Plays streams on xterm.js and prints the screens, in the form of the
// picture type in differential_test.go.
const { Terminal } = require('@xterm/headless');

const colour = (isDefault, isRGB, value) =>
  isDefault ? '' : isRGB ? '#' + value.toString(16).padStart(6, '0') : String(value);

function describe(c) {
  const flags = [c.isBold(), c.isDim(), c.isItalic(), c.isBlink(), c.isInverse(),
    c.isInvisible(), c.isStrikethrough(), c.isUnderline()];
  return [
    colour(c.isFgDefault(), c.isFgRGB(), c.getFgColor()),
    colour(c.isBgDefault(), c.isBgRGB(), c.getBgColor()),
    [...'bfikrcsu'].filter((_, i) => flags[i]).join(''),
  ].join('/');
}

async function play({ Cols, Rows, Output }) {
  const term = new Terminal({ cols: Cols, rows: Rows, allowProposedApi: true, logLevel: 'off' });
  await new Promise(done => term.write(Buffer.from(Output, 'base64'), done));
  const buffer = term.buffer.active;
  const rows = [];
  for (let y = 0; y < Rows; y++) {
    const line = buffer.getLine(buffer.baseY + y);
    const row = [];
    for (let x = 0; x < Cols; x++) {
      const c = line.getCell(x);
      if (c.getWidth() > 0) row.push({ Text: c.getChars() || ' ', Style: describe(c) });
    }
    rows.push(row);
  }
  const picture = { Rows: rows, X: Math.min(buffer.cursorX, Cols - 1), Y: buffer.cursorY };
  term.dispose();
  return picture;
}

(async () => {
  const pictures = [];
  for (const stream of JSON.parse(require('fs').readFileSync(0, 'utf8'))) pictures.push(await play(stream));
  process.stdout.write(JSON.stringify(pictures));
})();
