"""`stresslab beats`"""

from cli.output import Recordings, print_table


def beats(recordings: Recordings) -> None:
    """Print the time of each heartbeat, as CSV."""
    from processing.heart import beat_times

    print_table(
        recordings,
        ["time_s"],
        lambda recording: ([f"{t:.4f}"] for minute in beat_times(recording) for t in minute),
    )
