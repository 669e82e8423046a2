// Calls running passframe services. It reads the same PASSFRAME_* variables as the Python commands.
import { readFile, writeFile } from "node:fs/promises";
import { Passframe } from "./passframe.js";

const USAGE = `Usage: node main.js check PHOTO [PROFILE]
       node main.js crop PHOTO NEW_FILE.jpg [PROFILE]
       node main.js enroll PHOTO ID
       node main.js identify PHOTO`;

const { env } = process;
const client = new Passframe({
  detector: env.PASSFRAME_DETECTOR,
  analyzer: env.PASSFRAME_ANALYZER,
  matcher: env.PASSFRAME_MATCHER,
  token: env.PASSFRAME_TOKEN,
  tlsCa: env.PASSFRAME_TLS_CA,
  tlsCert: env.PASSFRAME_TLS_CERT,
  tlsKey: env.PASSFRAME_TLS_KEY,
});

function printReport({ verdict, problems, findings }) {
  console.log(verdict);
  for (const name of problems) {
    const { outcome, advice } = findings.find(({ check }) => check === name);
    console.log(`  ${name} ${outcome}: ${advice}`);
  }
}

// Each function's `length` is the number of arguments that it needs.
const commands = {
  async check(photo, profile = "icao") {
    const report = await client.check(photo, profile);
    printReport(report);
    process.exitCode = report.verdict === "OUTCOME_PASS" ? 0 : 1;
  },

  async crop(photo, output, profile = "icao") {
    const { image, width, height, warnings, report } = await client.crop(photo, profile);
    await writeFile(output, image, { flag: "wx" }); // never over an existing file
    console.log([`${output}: ${width}x${height}`, ...warnings].join("\n  "));
    printReport(report);
  },

  async enroll(photo, id) {
    const { status, warnings } = await client.enroll(photo, id);
    console.log([`${id}: ${status}`, ...warnings].join("\n  "));
  },

  async identify(photo) {
    for await (const result of client.identify(photo)) {
      console.log(`${result.final ? "final" : "preliminary"} ${result.decision}`);
      for (const { id, comparison } of result.candidates) console.log(`  ${id} ${comparison.distance.toFixed(3)}`);
    }
  },
};

try {
  const [name, path, ...rest] = process.argv.slice(2);
  if (!Object.hasOwn(commands, name) || !path || rest.length + 1 < commands[name].length) throw new Error(USAGE);
  await commands[name](await readFile(path), ...rest);
} catch (error) {
  // A program would branch on error.code, or on the stable error.metadata.get("passframe-reason").
  console.error(error.details ?? error.message);
  process.exitCode = 2;
} finally {
  client.close();
}
