// Numbers and names, as the page writes them.

const count = (number) => number.toLocaleString("en-US");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

function figure(number) {
  if (number == null) return "";
  if (!Number.isFinite(number)) return "∞";
  if (number !== 0 && (number < 1e-3 || number >= 1e5))
    return number.toExponential(2).replace(/\.?0+e/, "e").replace("e+", "e");
  return String(Number(number.toPrecision(number < 1000 ? 3 : 5)));
}

// Rounded away from 100%, which is where a pass turns into a failure.
function shareText(share) {
  if (share >= 10) return `${figure(share)} times the bound`;
  return `${share < 0.1 ? figure(100 * share) : (share < 1 ? Math.floor : Math.ceil)(100 * share)}% of the bound`;
}

const joined = (parts, separator = " ") => parts.filter(Boolean).join(separator);
const sentence = (words) => `${words[0].toUpperCase()}${words.slice(1)}.`;
const caseName = (c) => joined([c.dtype, c.reduce, c.input, c.params, c.options]);
const caseLink = (c) => `#case/${c.case_id}/${c.platform_id}/${c.round}`;
const roundName = (c) => c.round && `later round ${c.round}`;

// What sets a platform apart, which is nothing for an unlabelled CPU.
function platformName(p) {
  const device = { sim: `simulated ${p.model ?? "GPU"}`, gpu: p.model ?? "GPU" }[p.device];
  return joined([device, p.library, p.label], ", ");
}

function elementText(w) {
  const place = w.output === "count" ? "the count" : `${w.output}[${w.element}]`;
  const measures = [
    w.ulp != null && Number.isFinite(w.ulp) && `${figure(w.ulp)} ulp`,
    w.share > 0 && Number.isFinite(w.share) && shareText(w.share),
    w.condition >= 10 && `condition number ${figure(w.condition)}`,
  ];
  const exact = w.exact_bits ? `, exact ${w.exact_bits} (${w.exact_value})` : "";
  return joined([`${place} is ${w.bits} (${w.value})${exact}`, joined(measures, ", ")], "; ");
}
