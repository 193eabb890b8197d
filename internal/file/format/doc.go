// Package format decodes Parquet's metadata, the footer and the page headers,
// straight from its bytes.
//
// Both are Thrift structs in the compact protocol. A struct is a run of fields
// that a zero byte ends. A field opens with one byte: the step from the last
// field's id in the high half, the wire type in the low half. A step of zero
// means that the id follows in full. Integers are zigzag varints, binaries have
// a varint length, and a boolean field's value is its wire type. A list opens
// with its length (15: a varint follows) and its element type in one byte.
//
//	15 04     field 1, i32: 2                   type: DICTIONARY_PAGE
//	15 18     field 2, i32: 12                  uncompressed_page_size
//	15 1c     field 3, i32: 14                  compressed_page_size
//	4c        field 7, struct                   dictionary_page_header
//	  15 06     field 1, i32: 3                 num_values
//	  15 00     field 2, i32: 0                 encoding: PLAIN
//	  00        end
//	00        end
//
// Like Thrift's generated readers, this one skips a field whose id or wire type it does not expect. Unlike
// them, it reports a missing required field only if reading depends on it. Unknown enum values are passed
// on, and never mapped to a known value, since they matter only to a scan that meets them.
package format
