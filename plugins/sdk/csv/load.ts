/** The reader of numbers in CSV as people save it, loaded when it is first needed. */
export const loadCsvReader = async () => (await import("./shapes.js")).readCsv;
