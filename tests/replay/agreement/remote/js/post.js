const env = process.env;
require("./trace.js").add("TRACE", `post ${env.STATE_kept} ${env.STATE_printed} ${env.GREETED}`);
