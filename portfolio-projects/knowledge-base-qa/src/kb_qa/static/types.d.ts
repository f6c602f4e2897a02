// The API's JSON, as far as the page uses it.

interface CitedSource {
  id: number;
  source: string;
  page: number | null;
  location: string;
  section: string[];
  quote: string;
  reading: string;
}

interface Sentence {
  text: string;
  supported: boolean;
  evidence: number[];
  term: string;
  mark: string;
}

interface Answer {
  id: string;
  status: "answered" | "no_evidence";
  engine: string;
  answer: string;
  claims: Sentence[];
  nearest: CitedSource[];
  evidence: CitedSource[];
  warnings: string[];
}

interface ListedFile {
  source: string;
  problem: string | null;
}

/** One question on the page, and how far its answer has come. */
interface Turn {
  question: string;
  stage?: string;
  error?: string;
  answer?: Answer;
}
