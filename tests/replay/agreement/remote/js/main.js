const { add } = require("./trace.js");
const env = process.env;
add("TRACE", `main ${env["INPUT_WHO-ELSE"]} ${env.INPUT_SYSTEM} ${env.OWN} ${process.cwd() === env.GITHUB_WORKSPACE}`);
add("GITHUB_OUTPUT", `words<<END\nhello ${env["INPUT_WHO-ELSE"]}\nEND`);
add("GITHUB_ENV", `GREETED=${env["INPUT_WHO-ELSE"]}`);
add("GITHUB_STATE", `kept=${env["INPUT_WHO-ELSE"]}`);
console.log("::save-state name=printed::old way");
console.log("::set-output name=old::50%25");
