// "Saved." is true of a page only until more is typed or sent, and not after a reload.

const address = new URL(location);
if (address.searchParams.has("saved")) {
  address.searchParams.delete("saved");
  history.replaceState(history.state, "", address);
}

for (const name of ["input", "submit"]) {
  document.addEventListener(name, () => document.getElementById("saved")?.remove(), true);
}
