"""The server's limits."""

MAX_TABLES = 64
MAX_REPLAYS = 16
MAX_ANALYSES = 4  # hints, judgements and uploads that are worked on at once
MAX_MOVES = 4  # requests for an agent's move that are worked on at once
MOVE_WAIT_SECONDS = 0.5  # how long a further one waits for a place
MAX_REVIEWS = 16  # requests for a review that wait for their turn
REVIEW_SECONDS = 0.3  # after this, such a request begins no further choice
MAX_UPLOAD = 32 << 20  # bytes
UPLOAD_SECONDS = 120
MAX_UPLOADED_GAMES = 50_000
MAX_SKIPPED_GAMES = 100  # damaged ones in a row
MAX_REQUEST = 64 << 10  # bytes of any other request
IDLE_SECONDS = 30 * 60
