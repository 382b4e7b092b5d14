"""Speak a sentence with espeak-ng, and write what transformers makes of it.

It writes speech.wav as espeak-ng does, speech-16k.wav as SciPy resamples that, and expected.json.
"""

import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from scipy import signal
from scipy.io import wavfile

hf: Any = transformers  # its lazily imported classes have no usable types
HERE = Path(__file__).parent
MODEL = "openai/whisper-tiny"  # what Xenova/whisper-tiny was exported from
STRIDE = 97  # between the values that are kept of the first 250 frames of the spectrogram


def main() -> None:
    sentence = "Hello, my name is John, and I live in London."
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "150", "-w", HERE / "speech.wav", sentence], check=True)
    rate, spoken = wavfile.read(HERE / "speech.wav")
    samples = signal.resample_poly(spoken.astype(float), 16000, rate).round().astype(np.int16)
    wavfile.write(HERE / "speech-16k.wav", 16000, samples)

    processor = hf.WhisperProcessor.from_pretrained(MODEL)
    model = hf.WhisperForConditionalGeneration.from_pretrained(MODEL)
    features = processor(samples / 32768, sampling_rate=16000, return_tensors="pt").input_features
    config = model.generation_config
    language = int(model.detect_language(features))
    prompt = [config.decoder_start_token_id, language, config.task_to_id["transcribe"], config.no_timestamps_token_id]
    # Whisper's own generate returns only the best.
    found = hf.GenerationMixin.generate(
        model,
        input_features=features,
        decoder_input_ids=torch.tensor([prompt]),
        num_beams=5,
        num_return_sequences=5,
        output_scores=True,
        return_dict_in_generate=True,
    )
    texts = processor.batch_decode(found.sequences, skip_special_tokens=True)
    expected = {
        "transcripts": [
            {"text": text.strip(), "score": round(float(score), 5)}
            for text, score in zip(texts, found.sequences_scores, strict=True)
        ],
        "stride": STRIDE,
        "spectrogram": [round(float(x), 5) for x in features[0, :, :250].flatten()[::STRIDE]],
    }
    (HERE / "expected.json").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main()
