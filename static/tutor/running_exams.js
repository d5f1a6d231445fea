// The clocks of the exams on "My writing".
import { asClock, countDown } from "./clock.js";

const TICK_MS = 250;

for (const exam of document.querySelectorAll("[data-exam-seconds]")) {
  const secondsLeft = countDown(Number(exam.dataset.examSeconds), Date);
  const tick = () => (exam.textContent = secondsLeft() ? `Exam · ${asClock(secondsLeft())} left` : "The exam is over");
  setInterval(tick, TICK_MS);
  tick();
}
