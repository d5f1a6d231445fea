// A class that has no time zone yet is offered the browser's.
const field = document.querySelector("select[data-guess]");
const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
if (field && [...field.options].some((option) => option.value === timeZone)) field.value = timeZone;
