// Enter would choose the form's first button, which starts no clock.
const { minutes, exam } = document.querySelector("form.start").elements;

minutes.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  exam.click();
});
