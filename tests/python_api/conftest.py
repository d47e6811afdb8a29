import pytest


@pytest.fixture
def capitals():
    cities = {"France": "Paris", "Peru": "Lima", "Japan": "Tokyo", "Kenya": "Nairobi"}
    return [
        {
            "id": number,
            "context": f"{city} is where the government of {country} sits.",
            "question": f"What is the capital of {country}?",
            "answer": city,
        }
        for number, (country, city) in enumerate(cities.items(), 1)
    ]


@pytest.fixture
def reader():
    """A system that gets every one of `capitals` right."""

    def first_word(example):
        return example["context"].split()[0]

    return first_word


@pytest.fixture(autouse=True)
def few_samples_are_no_news(recwarn):
    """Collects the warnings, most of which say that these datasets are small."""
