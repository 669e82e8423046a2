"""`passframe profiles`."""

import click

from passframe.cli.output import say


@click.command()
@click.argument("name", required=False)
def profiles(name: str | None) -> None:
    """List the profiles, or print one in full as a start for your own."""
    from passframe.common.profiles import builtin_profile, load_profile, profile_names, profile_text

    if name:
        profile = load_profile(name)
        say(f"# rules_sha256 = {profile.rules_sha256}\n{profile_text(profile)}")
        return
    for profile in map(builtin_profile, profile_names()):
        say(f"{profile.name:<18}{f'{profile.crop.width}×{profile.crop.height}':<11}{profile.title}")
