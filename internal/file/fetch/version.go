package fetch

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"strings"
	"sync"
)

// Version names the contents of a file by its size and its modification time,
// which are the same on every machine that mounts it. They survive a chmod and a new link.
func Version(info fs.FileInfo) string {
	return fmt.Sprintf("%d-%d.%09d", info.Size(), info.ModTime().Unix(), info.ModTime().Nanosecond())
}

// LocalVersion adds the inode to [Version], to tell a file from one of the same size and time that was renamed over it.
// The inode comes with the mount that numbered it, as in "2062-1709294400.000000000@5e1f09c2:131074".
func LocalVersion(info fs.FileInfo) string {
	device, inode, ok := inodeOf(info)
	if !ok {
		return Version(info)
	}
	mount := crc32.ChecksumIEEE(fmt.Append(nil, hostname(), device))
	return fmt.Sprintf("%s@%08x:%d", Version(info), mount, inode)
}

var hostname = sync.OnceValue(func() string {
	name, _ := os.Hostname() // without one, the device alone names the mount
	return name
})

// isVersion reports whether an open file is the one that had that version, here or on another machine.
func isVersion(info fs.FileInfo, now stamp, version string) bool {
	contents, place, hasPlace := strings.Cut(version, "@")
	contentsNow, here, _ := strings.Cut(LocalVersion(info), "@")
	if contents != contentsNow {
		return false
	}
	if !hasPlace {
		return true
	}
	mount, _, _ := strings.Cut(place, ":")
	// The inode is compared only on the same mount. Mounts of object stores may also renumber a file at
	// any time. They are recognised by a ctime that equals the mtime, whereas on other file systems a
	// rename advances the ctime.
	return place == here || !strings.HasPrefix(here, mount+":") || now.statusChanged == now.modified
}
