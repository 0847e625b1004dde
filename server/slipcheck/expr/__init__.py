"""Expression trees and the plain records about them. Light enough for the parent process."""
