"""Work a page's sliders and sounds, and say what is wrong with them."""

from tools.browser import AnyPage

_SLIDERS = """() => [...document.querySelectorAll('.coact-slider')]
  .map(slider => [...slider.querySelectorAll('img')])
  .map(frames => ({
    values: frames.map(frame => frame.dataset.value),
    moves: frames[0].src != frames.at(-1).src,
  }))"""
_FOCUS = "k => document.querySelectorAll('.coact-slider input')[k].focus()"
_SHOWN = """k => {
  const slider = document.querySelectorAll('.coact-slider')[k];
  const frames = [...slider.querySelectorAll('img')];
  return {
    frames: [...frames.keys()].filter(i => frames[i].checkVisibility()),
    value: slider.querySelector('output').innerText,
  };
}"""
_PLAY_EACH = """async () => {
  const sounds = [...document.querySelectorAll('audio')], found = [];
  for (const [k, sound] of sounds.entries()) {
    sound.muted = true;  // so it needs neither a click nor a loudspeaker
    sound.loop = true;  // so it cannot stop by itself
    await new Promise(done => {
      sound.addEventListener('error', done, {capture: true});
      sound.load();
      sound.play().then(done, done);
    });
    if (sound.paused || !(sound.duration > 0)) found.push(`sound does not play: ${k}`);
    if (sounds.some(other => other != sound && !other.paused))
      found.push(`sound does not stop the last: ${k}`);
  }
  sounds.forEach(sound => sound.pause());
  return found;
}"""


def try_sliders(page: AnyPage) -> list[str]:
    """Move each slider by the keyboard, and list its faults."""
    found = []
    for k, slider in enumerate(page.evaluate(_SLIDERS)):
        if not slider["moves"]:
            found.append(f"slider has the same picture at both ends: {k}")
        last = len(slider["values"]) - 1
        page.evaluate(_FOCUS, k)
        for key, frame in [
            ("Home", 0),
            ("ArrowRight", 1),
            ("ArrowDown", 0),
            ("End", last),
            ("ArrowLeft", last - 1),
            ("ArrowUp", last),
        ]:
            page.keyboard.press(key)
            shown = page.evaluate(_SHOWN, k)
            if shown != {"frames": [frame], "value": slider["values"][frame]}:
                found.append(f"slider ignores a key: {k} shows {shown} after {key}")
    return found


def try_sounds(page: AnyPage) -> list[str]:
    """Start each sound in turn, and list its faults."""
    return page.evaluate(_PLAY_EACH)
