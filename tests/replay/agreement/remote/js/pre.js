require("./trace.js").add("TRACE", `pre ${process.env["INPUT_WHO-ELSE"]}`);
