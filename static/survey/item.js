// An item's form shows, and sends, only the fields that its type has.
const TYPES_WITH = {
  lowest: ["scale", "number", "whole"],
  highest: ["scale", "number", "whole"],
  options: ["scale", "single", "multiple"],
  subscales: ["scale"],
  reversed: ["scale"],
};
const { elements } = document.querySelector("form.editor");

function show() {
  for (const [name, types] of Object.entries(TYPES_WITH)) {
    const field = elements[name];
    field.disabled = field.closest(".field, .tick").hidden = !types.includes(elements.kind.value);
  }
}

elements.kind.addEventListener("change", show);
show();
