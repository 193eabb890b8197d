package fetch

import "syscall"

func timesOf(stat *syscall.Stat_t) (modified, statusChanged syscall.Timespec) {
	return stat.Mtim, stat.Ctim
}
