const fs = require("fs");
exports.add = (file, line) => fs.appendFileSync(process.env[file], `${line}\n`);
