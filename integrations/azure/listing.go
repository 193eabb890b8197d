package azure

import (
	"encoding/xml"
	"net/http"
	"net/url"
	"strings"

	"github.com/parqvec/parqvec/integrations/internal/objectstore"
	"github.com/parqvec/parqvec/scanexec/storage"
)

// A listing is a response to List Blobs.
type listing struct {
	XMLName    xml.Name     `xml:"EnumerationResults"`
	Blobs      []listedBlob `xml:"Blobs>Blob"`
	Prefixes   []listedName `xml:"Blobs>BlobPrefix>Name"`
	NextMarker string
}

type listedBlob struct {
	Name       listedName
	Properties struct {
		Size               int64  `xml:"Content-Length"`
		Modified           string `xml:"Last-Modified"`
		Etag, ResourceType string
	}
	Metadata struct {
		Pairs []struct {
			XMLName xml.Name
			Value   string `xml:",chardata"`
		} `xml:",any"`
	}
}

// A listedName is escaped only if it has a character that XML cannot hold.
type listedName struct {
	Text      string `xml:",chardata"`
	IsEscaped bool   `xml:"Encoded,attr"`
}

func (n listedName) decode() (string, error) {
	if n.IsEscaped {
		return url.QueryUnescape(n.Text)
	}
	return n.Text, nil
}

func parseListing(body []byte) (objectstore.Page, error) {
	var l listing
	if xml.Unmarshal(body, &l) != nil {
		return objectstore.Page{}, errNotFromAzure
	}
	page := objectstore.Page{HasMore: l.NextMarker != "", Token: l.NextMarker}
	for _, blob := range l.Blobs {
		entry, err := blob.entry()
		if err != nil || entry.Size < 0 {
			return objectstore.Page{}, errNotFromAzure
		}
		page.Entries = append(page.Entries, entry)
	}
	for _, prefix := range l.Prefixes {
		name, err := prefix.decode()
		if err != nil {
			return objectstore.Page{}, errNotFromAzure
		}
		page.Entries = append(page.Entries, storage.Entry{Name: name, IsDir: true})
	}
	return page, nil
}

func (b *listedBlob) entry() (entry storage.Entry, err error) {
	var folderMark string
	for _, pair := range b.Metadata.Pairs {
		if strings.EqualFold(pair.XMLName.Local, folderKey) {
			folderMark = pair.Value
		}
	}
	if p := &b.Properties; isFolder(p.ResourceType, folderMark) {
		entry.IsDir = true
	} else {
		entry = blobEntry(p.Size, p.Modified, p.Etag)
	}
	entry.Name, err = b.Name.decode()
	return entry, err
}

// folderKey is the metadata by which a data lake and Hadoop mark an empty blob as a directory.
const folderKey = "hdi_isfolder"

func isFolder(resourceType, folderMark string) bool {
	return resourceType == "directory" || strings.EqualFold(folderMark, "true")
}

// blobEntry quotes the ETag, as a header does and a listing does not.
func blobEntry(size int64, modified, etag string) storage.Entry {
	entry := storage.Entry{Size: size}
	entry.ModTime, _ = http.ParseTime(modified) // zero if it is unknown
	if etag != "" {
		entry.Version = `"` + strings.Trim(etag, `"`) + `"`
	}
	return entry
}
