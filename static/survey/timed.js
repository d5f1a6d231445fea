// The clock of a timed text. It only shows the time, which the server keeps.
import { asClock, countDown } from "../tutor/clock.js";
import { byId } from "../tutor/dom.js";

const WARNING_SECONDS = 60;

export function keepTime(form, saver) {
  const seconds = Number(byId("clock").dataset.seconds);
  const clocks = [performance, Date].map((clock) => countDown(seconds, clock));
  const timer = setInterval(tick, 250);

  function tick() {
    const left = Math.min(...clocks.map((secondsLeft) => secondsLeft()));
    byId("clock").lastElementChild.textContent = asClock(left);
    byId("last-minute").hidden = left === 0 || left > WARNING_SECONDS;
    if (left) return;
    clearInterval(timer);
    form.elements.text.readOnly = true;
    delete form.dataset.confirm;
    byId("time-is-up").hidden = false;
    saver.send();
  }
}
