"""Telling a folder that SQLite can be trusted in from one on a network or under a sync program."""

import re
from pathlib import Path

import psutil

_NETWORK_SYSTEMS = re.compile(
    r"nfs|cifs|smb|afp|dav|9p|ceph|gluster|lustre|vboxsf|(mac|osx)?fuse(?!blk)"
)
_SYNCED_NAMES = re.compile(
    r"(dropbox|onedrive|google ?drive|my drive|shared drives|icloud ?drive|mobile documents"
    r"|cloudstorage|nextcloud|owncloud|seafile|sciebo|surfdrive|switchdrive|box sync|box)\b"
)
_SYNC_MARKERS = (".dropbox", ".stfolder", ".nextcloudsync.log", ".owncloudsync.log", ".sync")


def is_remote(folder: Path) -> bool:
    folder = folder.resolve()
    above = [folder, *folder.parents]
    if folder.drive.startswith("\\\\") or any(_SYNCED_NAMES.match(f.name.lower()) for f in above):
        return True
    # Dropbox keeps its own settings in ~/.dropbox, which says nothing of the home folder.
    synced_roots = (f for f in above if f != Path.home())
    if any((root / marker).exists() for root in synced_roots for marker in _SYNC_MARKERS):
        return True
    mounts = {Path(mount.mountpoint): mount for mount in psutil.disk_partitions(all=True)}
    mount = next((mounts[f] for f in above if f in mounts), None)
    return bool(
        mount and (_NETWORK_SYSTEMS.match(mount.fstype) or "remote" in mount.opts.split(","))
    )
