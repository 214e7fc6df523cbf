package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/lrrlab/lrrlab/core"
	"github.com/lrrlab/lrrlab/internal/system/disk"
	"github.com/lrrlab/lrrlab/internal/system/weights"
	"github.com/lrrlab/lrrlab/param"
)

func fetchCommand() *cobra.Command {
	var from string
	command := &cobra.Command{
		Use:   "fetch dino|faces",
		Short: "Download the weights of a pretrained network",
		Long: "Download the weights of a network into the user's cache, or into LRRLAB_CACHE. No other command goes online.\n\n" +
			"  dino   DINOv2-small, for --features dino: 88 MB, Apache License 2.0, from huggingface.co\n" +
			"  faces  dlib's models, for people and --objects faces: 32 MB, public domain, from github.com/davisking/dlib-models",
		Args:      argumentCount(1, 1),
		ValidArgs: []string{weights.Dino.Name, weights.Faces.Name},
		RunE: func(cmd *cobra.Command, args []string) error {
			i := slices.Index(cmd.ValidArgs, args[0])
			if i < 0 {
				return param.Unknown("network", args[0], cmd.ValidArgs)
			}
			console := newConsole()
			folder, err := fetch(core.WithProgress(cmd.Context(), console.show), []weights.Network{weights.Dino, weights.Faces}[i], disk.FromHome(from))
			console.clear()
			if err == nil {
				_, err = fmt.Println("the weights are in", folder)
			}
			return err
		},
	}
	command.Flags().StringVar(&from, "from", "", "take the files from this folder, and do not go online")
	return command
}

// fetch installs the files that a network's folder lacks, or holds with other contents.
func fetch(ctx context.Context, network weights.Network, from string) (folder string, err error) {
	if folder, err = network.Folder(); err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	for _, file := range network.Files {
		path := filepath.Join(folder, file.Name)
		if _, err := file.ReadPath(path); err == nil {
			continue
		}
		contents, err := obtain(ctx, network, file, from, path+".partial")
		if err == nil {
			err = replace(path, contents)
		}
		if err != nil {
			return "", fmt.Errorf("cannot fetch %s: %w", file.Name, cmp.Or(ctx.Err(), err))
		}
	}
	return folder, nil
}

// obtain follows the conventions of the library huggingface_hub for files on the Hub.
func obtain(ctx context.Context, network weights.Network, file weights.File, from, partial string) ([]byte, error) {
	switch {
	case from != "":
		path := filepath.Join(from, file.Name)
		if !disk.Exists(path) && disk.Exists(path+".bz2") {
			path += ".bz2"
		}
		contents, err := file.ReadPath(path)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, disk.Cause(err))
		}
		return contents, nil
	case network.Repository == "":
		return download{file: file, url: network.URL + file.Name + ".bz2", packed: true}.get(ctx, partial)
	}
	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache"), "huggingface"))
	hub := disk.FromHome(cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(home, "hub")))
	snapshots := filepath.Join(hub, "models--"+strings.ReplaceAll(network.Repository, "/", "--"), "snapshots")
	revisions, _ := os.ReadDir(snapshots)
	for _, revision := range revisions {
		if contents, err := file.ReadPath(filepath.Join(snapshots, revision.Name(), file.Name)); err == nil {
			return contents, nil
		}
	}
	if slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv("HF_HUB_OFFLINE"))) {
		return nil, fmt.Errorf("HF_HUB_OFFLINE is set, and %s has no copy: unset it, or name a folder with --from", hub)
	}
	endpoint := strings.TrimRight(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"), "/")
	url := strings.Join([]string{endpoint, network.Repository, "resolve", network.Revision, file.Name}, "/")
	return download{file: file, url: url, token: strings.TrimSpace(os.Getenv("HF_TOKEN"))}.get(ctx, partial)
}

// replace gives a file its name only when it is whole, so that processes need no lock.
func replace(path string, contents []byte) error {
	temporary := fmt.Sprintf("%s.%s", path, rand.Text())
	defer os.Remove(temporary)
	if err := os.WriteFile(temporary, contents, 0o666); err != nil {
		return err
	}
	return os.Rename(temporary, path)
}
