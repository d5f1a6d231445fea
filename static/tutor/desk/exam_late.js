// After an exam: words that this browser had kept from it have now reached the server, so what the page says of it is old.
import { draft } from "../desk.js";

draft.addEventListener("exam-saved", () => location.reload());
