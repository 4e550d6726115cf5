// The last seconds of each person's yaw, pitch and roll.

const SPAN_MS = 10000;
const GAP_MS = 500; // a longer loss of the face breaks the line
const RANGES_DEG = [10, 20, 30, 45, 60, 90, 180];
const MARGIN = { left: 38, top: 10, bottom: 20 };

export class Plots {
  #tracks = new Map();

  constructor(canvases) {
    this.canvases = canvases;
  }

  add(faces, now) {
    for (const { id, colour, angles } of faces) {
      if (!this.#tracks.has(id)) this.#tracks.set(id, { colour, samples: [] });
      this.#tracks.get(id).samples.push({ at: now, angles });
    }
    for (const [id, track] of this.#tracks) {
      track.samples = track.samples.filter(({ at }) => now - at <= SPAN_MS);
      if (!track.samples.length) this.#tracks.delete(id);
    }
    this.canvases.forEach((canvas, angle) => this.#draw(canvas, angle, now));
  }

  #draw(canvas, angle, now) {
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);

    const tracks = [...this.#tracks.values()];
    const sizes = tracks.flatMap(({ samples }) => samples.map((one) => Math.abs(one.angles[angle])));
    const largest = Math.max(0, ...sizes);
    const range = RANGES_DEG.find((each) => each >= largest) ?? RANGES_DEG.at(-1);
    const x = (at) => width - ((now - at) / SPAN_MS) * (width - MARGIN.left);
    const y = (deg) => MARGIN.top + (0.5 - deg / range / 2) * (height - MARGIN.top - MARGIN.bottom);

    const style = getComputedStyle(canvas);
    pen.font = `11px ${style.fontFamily}`;
    pen.textAlign = "right";
    pen.fillStyle = style.getPropertyValue("--line");
    const levels = [range, 0, -range];
    for (const deg of levels) pen.fillRect(MARGIN.left, Math.round(y(deg)), width, 1);
    pen.fillStyle = style.getPropertyValue("--faint");
    for (const deg of levels) pen.fillText(`${deg}°`, MARGIN.left - 7, y(deg) + 4);
    pen.fillText("now", width, height - 3);
    pen.textAlign = "left";
    pen.fillText(`${SPAN_MS / 1000} s ago`, MARGIN.left, height - 3);

    pen.lineWidth = 2;
    pen.lineJoin = "round";
    for (const { colour, samples } of tracks) {
      pen.beginPath();
      samples.forEach(({ at, angles }, index) => {
        const joined = index && at - samples[index - 1].at < GAP_MS;
        pen[joined ? "lineTo" : "moveTo"](x(at), y(angles[angle]));
      });
      pen.strokeStyle = colour;
      pen.stroke();
    }
  }
}
