package room

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
)

// BenchmarkPost is for profiling; `go run ./internal/bench posts` gives the ratios.
func BenchmarkPost(b *testing.B) {
	topic := newTopic(b)
	fill(topic, 0, 200_000)
	for _, size := range []int{200, 2000} {
		text := strings.Repeat("x", size)
		for _, speakers := range []int{1, 16} {
			b.Run(fmt.Sprintf("%dB/%d", size, speakers), func(b *testing.B) {
				var all sync.WaitGroup
				for range speakers {
					all.Go(func() {
						for range b.N / speakers {
							must(topic.Post(birch, Draft{ID: uuid.NewString(), Content: text}))
						}
					})
				}
				all.Wait()
			})
		}
	}
}
