// Enter would choose the form's first button, which starts no clock. Not a module: it must run before the form shows.
addEventListener("keydown", (event) => {
  if (event.target.name !== "minutes" || event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  event.target.form.elements.exam.click();
});
